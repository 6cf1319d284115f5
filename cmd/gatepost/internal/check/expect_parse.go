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

// This file checks a file of expected verdicts against a policy.

// maxFile is the size limit of a file of expectations, in bytes.
const maxFile = 32 << 20

// tools are those that a line can name before a colon.
const tools = "shell read list search write edit delete webfetch websearch mcp skill agent"

// expectation is one line that names a verdict, with the settings above it.
type expectation struct {
	line     int
	text     string // the call as it was written
	verdicts []policy.Verdict
	rule     string // empty for any
	call     policy.Call
	scene
}

// scene is what the lines so far have set.
type scene struct {
	mode, cwd string
	trusted   *bool
}

// parse reads a file. Its error names every line that is wrong.
func parse(path string, knownMode func(string) bool) ([]expectation, error) {
	text, err := file.ReadText(path, maxFile)
	if err != nil {
		return nil, err
	}
	var list []expectation
	var problems []error
	var now scene
	for i, line := range strings.Split(file.UnixLines(text), "\n") {
		first, rest := cutWord(strings.TrimSpace(line))
		first = strings.ToLower(first)
		switch {
		case first == "" || first[0] == '#':
			continue
		case first == "mode" || first == "cwd" || first == "trusted":
			err = now.set(first, uncommented(rest), knownMode)
		default:
			e := expectation{line: i + 1, text: rest, scene: now}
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

// uncommented drops a # that starts a word, and what follows.
func uncommented(text string) string {
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

func (s *scene) set(name, value string, knownMode func(string) bool) error {
	switch word := strings.ToLower(value); {
	case value == "":
		return fmt.Errorf("%s needs a value", name)
	case name == "cwd":
		s.cwd = value
	case name == "mode" && word == "default":
		s.mode = ""
	case name == "mode" && !knownMode(value):
		return fmt.Errorf("the mode is neither a profile nor one of %s", strings.Join(policy.Names(policy.Modes()), ", "))
	case name == "mode":
		s.mode = value
	case word == "true" || word == "false":
		s.trusted = new(word == "true")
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

func (e *expectation) readCall() error {
	if rest, ok := strings.CutPrefix(e.text, "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		if e.call.UnmarshalJSON([]byte(e.text)) != nil {
			return errors.New(`the call is not JSON of the form {"tool": "...", "input": {...}}`)
		}
		return e.call.Validate()
	}
	tool, subject := policy.Shell, e.text
	first, rest := cutWord(e.text)
	if name, after, ok := strings.Cut(first, ":"); ok && slices.Contains(strings.Fields(tools), strings.ToLower(name)) {
		tool, subject = strings.ToLower(name), strings.TrimSpace(e.text[len(first)-len(after):])
	} else if ok && after == "" && name != "" && rest != "" {
		return fmt.Errorf("the word before the colon is not one of the tools %s", strings.ReplaceAll(tools, " ", ", "))
	}
	if uncommented(subject) == "" {
		return errors.New("the verdict needs a command or a call after it")
	} else if tool != policy.Shell {
		subject = uncommented(subject)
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
