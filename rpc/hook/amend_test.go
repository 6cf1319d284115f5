package hook

import (
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

func TestAnAmendmentIsPassedOnInEachAgentsWords(t *testing.T) {
	w := fixture.New(t)
	path := w.Write("f", "a\n")
	edit := policy.Input{Path: path, Edits: []policy.Replacement{{Old: "OLD", New: ""}}}
	write := policy.Input{Path: path, Content: new("NEW")}
	for _, c := range []struct {
		agent, tool, input string
		amended            policy.Input
		want               string // in the new input; empty if the call is denied
	}{
		{agent.Claude, "MultiEdit", `{"file_path":F,"edits":[{"old_string":"a","new_string":"b"},{"old_string":"b","new_string":"c"}]}`, edit, `[{"old_string":"OLD","new_string":""}]`},
		{agent.Gemini, "replace", `{"file_path":F,"old_string":"a","new_string":"b","allow_multiple":true}`, edit, `"allow_multiple":false`},
		{agent.Copilot, "edit", `{"path":F,"old_str":"a","new_str":"b"}`, edit, `"old_str":"OLD"`},
		{agent.Copilot, "create", `{"path":F,"file_text":"b"}`, write, `"file_text":"NEW"`},
		{agent.OpenCode, "edit", `{"filePath":F,"oldString":"a","newString":"b"}`, edit, `"newString":""`},
		{agent.Pi, "edit", `{"path":F,"edits":[{"oldText":"a","newText":"b"}]}`, edit, `"oldText":"OLD"`},
		{agent.Claude, "NotebookEdit", `{"notebook_path":F,"new_source":"b"}`, edit, ""},
	} {
		input := strings.Replace(c.input, "F", string(quote(path)), 1)
		m := &message{tool: ToolUse{Agent: c.agent, Name: c.tool, Input: []byte(input), Cwd: w.Root}}
		r := &reply{verdict: policy.Allow}
		m.passOnAmendment(w.Dirs, &gate.Answer{Amended: &c.amended}, r)
		if got := string(r.input.encode()); !strings.Contains(got, c.want) || (r.verdict == policy.Deny) != (c.want == "") {
			t.Errorf("%s %s: %s with %s", c.agent, c.tool, r.verdict, got)
		}
	}
}
