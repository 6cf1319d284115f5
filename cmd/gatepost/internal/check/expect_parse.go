package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gatepost/policy"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// maxExpectationsSize is the size limit of a file of expectations, in bytes.
const maxExpectationsSize = 32 << 20

// namedTools lists the tools that a line can name before a colon.
func namedTools() []string {
	return []string{
		policy.Shell, policy.Read, policy.List, policy.Search, policy.Write, policy.Edit, policy.Delete,
		policy.WebFetch, policy.WebSearch, policy.MCP, policy.Skill, policy.Agent,
	}
}

// expectation is one line that names a verdict, with the settings above it.
type expectation struct {
	line     int
	text     string // the call as it was written
	verdicts []policy.Verdict
	rule     string // empty for any
	call     policy.Call
	directives
}

// directives are what the mode, cwd and trusted lines so far have set. A zero
// field is not set.
type directives struct {
	mode, cwd string
	trusted   *bool
}

// parseExpectations reads a file. Its error names every line that is wrong.
func parseExpectations(path string, knownMode func(string) bool) ([]expectation, error) {
	text, err := file.ReadText(path, maxExpectationsSize)
	if err != nil {
		return nil, err
	}
	var list []expectation
	var problems []error
	var current directives
	for i, line := range strings.Split(file.UnixLines(text), "\n") {
		first, rest := cutWord(strings.TrimSpace(line))
		first = strings.ToLower(first)
		switch {
		case first == "" || first[0] == '#':
			continue
		case first == "mode" || first == "cwd" || first == "trusted":
			err = current.set(first, withoutComment(rest), knownMode)
		default:
			e := expectation{line: i + 1, text: rest, directives: current}
			err = e.readVerdicts(first)
			if err == nil {
				err = e.readCall()
			}
			list = append(list, e)
		}
		if err != nil {
			problems = append(problems, errors.New(display.Visible(fmt.Sprintf("%s:%d: %v", path, i+1, err))))
		}
	}
	if len(list) == 0 && problems == nil {
		return nil, fmt.Errorf("%s expects nothing; write lines such as `ask git push`", display.Visible(path))
	}
	return list, errors.Join(problems...)
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// withoutComment drops a # that starts a word, and what follows.
func withoutComment(text string) string {
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

func (d *directives) set(name, value string, knownMode func(string) bool) error {
	switch word := strings.ToLower(value); {
	case value == "":
		return fmt.Errorf("%s needs a value", name)
	case name == "cwd":
		d.cwd = value
	case name == "mode" && word == "default":
		d.mode = ""
	case name == "mode" && !knownMode(value):
		return fmt.Errorf("the mode is neither a profile nor one of %s", strings.Join(policy.Names(policy.Modes()), ", "))
	case name == "mode":
		d.mode = value
	case word == "true" || word == "false":
		d.trusted = new(word == "true")
	default:
		return errors.New("trusted takes true or false")
	}
	return nil
}

// readVerdicts reads "ask", "ask|deny" or "ask(network)".
func (e *expectation) readVerdicts(word string) error {
	word, rule, named := strings.Cut(word, "(")
	rule, closed := strings.CutSuffix(rule, ")")
	e.rule = rule
	if named && (!closed || rule == "") {
		return errors.New("name the finding without spaces, as in ask(network)")
	}
	for name := range strings.SplitSeq(word, "|") {
		verdict := policy.Verdict(name)
		if verdict != policy.Allow && verdict != policy.Ask && verdict != policy.Deny {
			return errors.New("a line starts with allow, ask, deny, mode, cwd, trusted or #")
		}
		e.verdicts = append(e.verdicts, verdict)
	}
	return nil
}

// readCall reads e.text: a call in JSON, "TOOL: SUBJECT", or a shell command.
func (e *expectation) readCall() error {
	if rest, ok := strings.CutPrefix(e.text, "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		if e.call.UnmarshalJSON([]byte(e.text)) != nil {
			return errors.New(`the call is not JSON of the form {"tool": "...", "input": {...}}`)
		}
		return e.call.Validate()
	}
	tool, subject, err := cutTool(e.text)
	if err != nil {
		return err
	}
	if withoutComment(subject) == "" {
		return errors.New("the verdict needs a command or a call after it")
	}
	if tool != policy.Shell {
		subject = withoutComment(subject)
	}
	e.call.Tool = tool
	switch in := &e.call.Input; tool {
	case policy.Shell:
		in.Command = subject
	case policy.WebFetch:
		in.URL = subject
	case policy.WebSearch:
		in.Query = subject
	case policy.Skill, policy.Agent:
		in.Name = subject
	case policy.MCP:
		in.Server, in.Tool, _ = strings.Cut(subject, ":")
		if in.Server == "" || in.Tool == "" {
			return errors.New("name an MCP tool as SERVER:TOOL")
		}
	case policy.Search:
		in.Pattern = subject
	default:
		in.Path = subject
	}
	return nil
}

// cutTool splits "TOOL: SUBJECT". Text that names no tool is a shell command.
func cutTool(text string) (tool, subject string, err error) {
	first, rest := cutWord(text)
	name, after, hasColon := strings.Cut(first, ":")
	switch {
	case hasColon && slices.Contains(namedTools(), strings.ToLower(name)):
		return strings.ToLower(name), strings.TrimSpace(text[len(name)+1:]), nil
	case hasColon && name != "" && after == "" && rest != "":
		return "", "", fmt.Errorf("the word before the colon is not one of the tools %s", strings.Join(namedTools(), ", "))
	}
	return policy.Shell, text, nil
}
