package hook

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
)

var _ = register(&piAdapter)

var piAdapter = adapter{
	agent:     agent.Pi,
	read:      readPi,
	calls:     piCalls,
	spellings: piSpellings,
}

// readPi reads what Gatepost's extension sends: one of Pi's events, and what the
// extension knows of the session (sessionId, cwd, hasUI, shellPath).
func readPi(m *message, payload object) {
	m.write = writePi
	m.eventName = payload.text("type")
	m.Session, m.Cwd = payload.text("sessionId"), payload.text("cwd")
	m.tool.Name, m.tool.Input = payload.text("toolName"), payload.raw("input")
	m.tool.Shell = payload.text("shellPath")
	switch m.eventName {
	case "tool_call":
		m.event = beforeTool
		m.callID = payload.text("toolCallId")
	case "tool_result":
		m.event = afterTool
		m.callID, m.output = payload.text("toolCallId"), payload.raw("output")
	case "agent_settled":
		m.event = turnEnd
	case "input":
		m.event = userPrompt
		m.prompt = payload.text("text")
		if payload.text("source") == "extension" {
			m.event = ignored
		}
	case "session_start":
		m.event = sessionStart
	case "session_shutdown":
		m.event = sessionEnd
		if payload.text("reason") == "reload" {
			m.event = ignored // only the extensions start anew
		}
	}
	m.Can = gate.Abilities{Ask: m.event == beforeTool && payload.flag("hasUI"), Rewrite: true, Context: m.takesContext()}
}

// writePi always names the event, and always decides a call: the extension takes
// anything less for a failure, and Pi has no opinion of its own to fall back on.
func writePi(m *message, r *reply) (out object) {
	out = out.with("type", m.eventName)
	if m.event == beforeTool || m.event == unknown {
		out = out.with("decision", string(cmp.Or(r.verdict, policy.Allow)))
	}
	if r.verdict == policy.Ask {
		out = out.with("question", display.VisibleLines(piSubject(m.tool)+"\n\n"+r.reason))
	}
	if r.stop {
		out = out.with("stop", true)
	}
	return out.with("reason", r.reason).with("input", r.input).
		with("output", r.output).with("context", r.context).with("warning", r.warning)
}

// piSubject says what a question is about, since Pi shows no call that a script makes.
func piSubject(use ToolUse) string {
	input := use.arguments()
	switch use.Name {
	case "bash", "powershell":
		return input.text("command")
	case "read", "edit", "write":
		return use.Name + " " + input.text("path")
	}
	return use.Name + " " + string(use.Input)
}

func piCalls(t tool) []policy.Call {
	switch t.Name {
	case "bash":
		return t.shell(t.Shell, "")
	case "powershell":
		return t.shell("powershell", "")
	case "read":
		return t.read(t.text("path"))
	case "ls":
		return t.glob(t.text("path"), "*")
	case "find":
		return t.glob(t.text("path"), t.text("pattern"))
	case "grep":
		q := query{pattern: t.text("pattern"), glob: piGlob(t.text("glob")), literal: t.flag("literal"), ignoreCase: t.flag("ignoreCase")}
		return t.search(t.text("path"), q)
	case "edit":
		return piEdit(t)
	case "write":
		return t.write(t.text("path"), t.content("content"))
	case "read_mcp_resource":
		return t.mcp(t.text("server"), t.Name)
	case "codemode": // its script can only call tools, and each of those calls is judged
		return nil
	case "tool_search", "list_mcp_resources", "list_mcp_resource_templates":
		return nil
	}
	return t.mcpOrOther("mcp__", "__")
}

// piGlob drops a leading "./", as Pi does before it runs ripgrep.
func piGlob(glob string) string {
	if rest, ok := strings.CutPrefix(glob, "!"); ok {
		return "!" + piGlob(rest)
	}
	for strings.HasPrefix(glob, "./") {
		glob = glob[len("./"):]
	}
	return glob
}

// piEdit reads an edit. Pi looks for every old text in the original file, while
// a policy.Call replaces one after the other. Where that could differ, the
// file's new content counts as unknown.
func piEdit(t tool) []policy.Call {
	var edits []policy.Replacement
	for _, item := range t.objects("edits") {
		edit := policy.Replacement{Old: item.text("oldText"), New: item.text("newText")}
		if slices.ContainsFunc(edits, func(earlier policy.Replacement) bool { return strings.Contains(earlier.New, edit.Old) }) {
			return t.edit(t.text("path"))
		}
		edits = append(edits, edit)
	}
	return t.edit(t.text("path"), edits...)
}

// piSpellings lists the paths that Pi may take one to mean. It reads file: URLs,
// and looks for a missing file under similar names. Before version 1.11 it also
// dropped a leading @.
func piSpellings(t tool, path string) []string {
	exists := func(path string) bool {
		_, err := os.Lstat(t.absolute(t.dirs.Expand(path)))
		return err == nil
	}
	var spellings []string
	for _, given := range slices.Compact([]string{path, strings.TrimPrefix(path, "@")}) {
		if strings.HasPrefix(given, "file://") {
			given = nodeFilePath(given)
		}
		spellings = append(spellings, given)
		for _, similar := range piSimilarNames(given) {
			if !slices.Contains(spellings, similar) && exists(similar) {
				spellings = append(spellings, similar)
			}
		}
	}
	return spellings
}

// piSimilarNames lists a path with plain spaces for Unicode's others, and as macOS
// spells names: with a narrow space before AM or PM, decomposed, or with a curly apostrophe.
func piSimilarNames(path string) []string {
	plainSpaces := strings.Map(func(r rune) rune {
		if '\u2000' <= r && r <= '\u200A' || strings.ContainsRune("\u00A0\u202F\u205F\u3000", r) {
			return ' '
		}
		return r
	}, path)
	var names []string
	for _, name := range []string{path, plainSpaces} {
		decomposed := norm.NFD.String(name)
		names = append(names, name, decomposed, strings.ReplaceAll(name, "'", "’"), strings.ReplaceAll(decomposed, "'", "’"))
		if strings.Contains(name, " ") {
			names = append(names, regexp.MustCompile(`(?i) ([AP]M\.)`).ReplaceAllString(name, "\u202F$1"))
		}
	}
	return names
}
