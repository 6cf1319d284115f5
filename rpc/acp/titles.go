package acp

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/hook"
)

// toolInID returns the tool that a call's id names: NAME__ID, or NAME-TIME-COUNT.
func toolInID(t *toolCall) string {
	name, _, found := strings.Cut(t.ToolCallID, "__")
	if !found {
		name, _, _ = strings.Cut(name, "-")
	}
	return name
}

// titleCommands takes the command from the title, and the directory from a
// text such as "[in sub] (description)". Where a "]" makes that ambiguous, each
// reading is judged.
func (c *chat) titleCommands(t *toolCall) (calls []policy.Call) {
	if !strings.HasPrefix(t.ToolCallID, shellTool) || t.Title == "" {
		return nil
	}
	call := policy.Call{Tool: policy.Shell, Input: policy.Input{Command: t.Title, Shell: hook.SystemShell()}, Cwd: c.caller.Cwd}
	for _, block := range t.Content {
		if strings.HasPrefix(block.Content.Text, "[current working directory ") {
			return []policy.Call{call}
		}
		text, ok := strings.CutPrefix(block.Content.Text, "[in ")
		if !ok {
			continue
		}
		for i := range len(text) {
			if rest := text[i:]; rest == "]" || rest == "] [background]" || strings.HasPrefix(rest, "] (") {
				call.Cwd = c.absolute(text[:i])
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// titleFetches finds the addresses in a title, unless the agent has cut it short.
func titleFetches(t *toolCall) (calls []policy.Call) {
	if strings.HasSuffix(t.Title, `..."`) {
		return nil
	}
	for word := range strings.FieldsSeq(t.Title) {
		if strings.Contains(word, "://") {
			calls = append(calls, policy.Call{Tool: policy.WebFetch, Input: policy.Input{URL: strings.Trim(word, `"`)}})
		}
	}
	return calls
}

// titleSearches reads a search or a listing from its title. Where the title is
// ambiguous, each reading is judged.
func (p *proxy) titleSearches(c *chat, t *toolCall) (calls []policy.Call) {
	name := toolInID(t)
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
		more, err := hook.Calls(p.dirs, hook.ToolUse{Agent: c.caller.Agent, Name: name, Input: encode(input), Cwd: c.caller.Cwd})
		if err != nil {
			return nil
		}
		for _, call := range more {
			if !slices.ContainsFunc(calls, func(other policy.Call) bool { return canonicalJSON(encode(other)) == canonicalJSON(encode(call)) }) {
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
		for _, cut := range allCuts(head, "' in ") {
			inputs = append(inputs, object{"pattern": cut[0], "include_pattern": cut[1], "dir_path": dir})
		}
	}
	folders := allCuts(title, " within ")
	for _, cut := range folders {
		add(cut[0], unshortened(cut[1]))
	}
	if len(inputs) == 0 || strings.HasSuffix(title, "'") {
		add(title, ".")
	}
	return inputs
}

// allCuts lists every way to cut text in two at a separator.
func allCuts(text, separator string) (list [][2]string) {
	for i := range len(text) {
		if after, ok := strings.CutPrefix(text[i:], separator); ok {
			list = append(list, [2]string{text[:i], after})
		}
	}
	return list
}

// unshortened returns a folder that holds the path. The agent puts "..." for the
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
