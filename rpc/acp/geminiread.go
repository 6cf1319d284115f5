package acp

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
)

// geminiTool returns the tool that a call's id names: NAME__ID, or NAME-TIME-COUNT.
func geminiTool(t *toolCall) string {
	name, _, found := strings.Cut(t.ToolCallID, "__")
	if !found {
		name, _, _ = strings.Cut(name, "-")
	}
	return name
}

// geminiSearches reads a search or a listing from its title. Where the title is
// ambiguous, each reading is judged.
func (p *proxy) geminiSearches(c *chat, t *toolCall) (calls []policy.Call) {
	name := geminiTool(t)
	var inputs []object
	switch name {
	case "list_directory":
		inputs = []object{{"dir_path": unshortened(t.Title)}}
	case "glob":
		inputs = searchReadings(t.Title)
	case "grep_search", "search_file_content":
		for _, input := range searchReadings(t.Title) {
			// The title does not say whether the pattern is literal.
			if !onlyLiteral(input["pattern"].(string)) {
				inputs = append(inputs, input)
			}
			inputs = append(inputs, object{
				"pattern": input["pattern"], "include_pattern": input["include_pattern"], "dir_path": input["dir_path"], "fixed_strings": true,
			})
		}
	}
	for _, input := range inputs {
		more, err := hook.Calls(p.dirs, hook.ToolUse{Agent: agent.Gemini, Name: name, Input: encode(input), Cwd: c.caller.Cwd})
		if err != nil {
			return nil
		}
		for _, call := range more {
			if !slices.ContainsFunc(calls, func(other policy.Call) bool { return key(encode(other)) == key(encode(call)) }) {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// searchReadings lists the inputs that could have the title
// 'PATTERN'[ in GLOB][ within FOLDER].
func searchReadings(title string) (inputs []object) {
	title, quoted := strings.CutPrefix(strings.TrimSuffix(title, " across all workspace directories"), "'")
	if !quoted {
		return nil
	}
	add := func(head, dir string) {
		if pattern, ok := strings.CutSuffix(head, "'"); ok {
			inputs = append(inputs, object{"pattern": pattern, "include_pattern": "", "dir_path": dir})
		}
		for _, cut := range cuts(head, "' in ") {
			inputs = append(inputs, object{"pattern": cut[0], "include_pattern": cut[1], "dir_path": dir})
		}
	}
	folders := cuts(title, " within ")
	for _, cut := range folders {
		add(cut[0], unshortened(cut[1]))
	}
	if len(inputs) == 0 || strings.HasSuffix(title, "'") {
		add(title, ".")
	}
	return inputs
}

// cuts lists every way to cut text in two at a separator.
func cuts(text, separator string) (list [][2]string) {
	for i := range len(text) {
		if after, ok := strings.CutPrefix(text[i:], separator); ok {
			list = append(list, [2]string{text[:i], after})
		}
	}
	return list
}

// unshortened returns a folder that holds the path. Gemini puts "..." for the
// middle of a long one.
func unshortened(path string) string {
	if before, _, shortened := strings.Cut(path, "..."); shortened {
		path = before[:strings.LastIndexAny(before, `/\`)+1]
	}
	if path == "" {
		return "."
	}
	return path
}

// onlyLiteral reports a pattern that is a regular expression in no dialect.
func onlyLiteral(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	fault, ok := errors.AsType[*syntax.Error](err)
	return ok && slices.Contains([]syntax.ErrorCode{syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket}, fault.Code)
}
