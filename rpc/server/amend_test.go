package server_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
)

// hookReply is an answer in Claude Code's format.
type hookReply struct {
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
	Context  string `json:"additionalContext"`
	Input    object `json:"updatedInput"`
}

// hook starts the real hook on an event of Claude Code's format, and returns a function that waits for its reply.
func (e editor) hook(agent string, fields object) func() hookReply {
	payload := object{"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": e.Root, "permission_mode": "acceptEdits", "transcript_path": "/none"}
	for name, value := range fields {
		payload[name] = value
	}
	data, err := json.Marshal(payload)
	must(e.t, err)
	cmd := e.Command(fixture.Binary(e.t), "hook", agent)
	var out strings.Builder
	cmd.Stdin, cmd.Stdout = strings.NewReader(string(data)), &out
	must(e.t, cmd.Start())
	return func() hookReply {
		e.t.Helper()
		must(e.t, cmd.Wait())
		var reply struct {
			Specific hookReply `json:"hookSpecificOutput"`
		}
		if out.Len() > 0 {
			must(e.t, json.Unmarshal([]byte(out.String()), &reply))
		}
		return reply.Specific
	}
}

func (e editor) tool(name string, input object) func() hookReply {
	return e.hook("claude", object{"tool_name": name, "tool_input": input})
}

// previewed waits for the next approval, and for its preview to be complete.
func (e editor) previewed() wire.Approval {
	e.t.Helper()
	a := e.Approval()
	for a.Preview != nil && a.Preview.Pending {
		if update := next[wire.PreviewUpdate](e, wire.MethodDidPreview); update.ID == a.ID {
			a.Preview = update.Preview
		}
	}
	return a
}

func amended(a wire.Approval, amendment wire.Amendment) wire.Answer {
	return wire.Answer{ID: a.ID, Choice: wire.Amend, Amendment: &amendment}
}

func oneFile(file wire.AmendedFile) wire.Amendment {
	return wire.Amendment{Files: []wire.AmendedFile{file}}
}

// asking opens a window in which every change asks.
func asking(t *testing.T, settings string) editor {
	w := fixture.New(t)
	w.Write(userSettings, `{"defaultPermission": "ask", `+settings+`}`)
	return open(t, w, rpctest.Options{Trusted: new(true)})
}

func TestSomeHunksOfAWriteAreAccepted(t *testing.T) {
	t.Parallel()
	e := asking(t, "")
	path := e.Write("list.txt", "one\r\ntwo\r\nthree\r\nfour\r\nfive")
	reply := e.tool("Write", object{"file_path": path, "content": "zero\r\none\r\ntwo\r\n3\r\nfour\r\n"})
	a := e.previewed()
	e.wantError(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Hunks: []int{3}})), jsonrpc2.InvalidParams)
	e.wantError(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{File: 1})), jsonrpc2.InvalidParams)
	e.wantError(wire.MethodAnswer, amended(a, wire.Amendment{Command: "ls"}), jsonrpc2.InvalidParams)
	e.wantError(wire.MethodAnswer, wire.Answer{ID: a.ID, Choice: wire.AllowOnce, Amendment: &wire.Amendment{}}, jsonrpc2.InvalidParams)
	e.Call(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Hunks: []int{1}})), nil)
	got := reply()
	if got.Decision != "allow" || got.Input["content"] != "one\r\ntwo\r\n3\r\nfour\r\nfive" || got.Input["file_path"] != path || !strings.Contains(got.Context, "-zero\n") {
		t.Errorf("got %+v", got)
	}
}

func TestAnEditedTextKeepsTheSecretsThatWereHidden(t *testing.T) {
	t.Parallel()
	e := asking(t, `"secrets": {"words": ["opensesame"]}`)
	const before = "x = 1\nkey = opensesame\nx = 1\nend\n"
	reply := e.tool("Edit", object{"file_path": e.Write("conf.txt", before), "old_string": "x = 1", "new_string": "x = 2", "replace_all": true})
	a := e.previewed()
	shown := a.Preview.Files[0].After
	overSecret := strings.Replace(shown, "key", "token", 1)
	e.wantError(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Text: &overSecret})), jsonrpc2.InvalidParams)
	e.Call(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Text: new(strings.Replace(shown, "x = 2", "x = 3", 1))})), nil)
	got := reply()
	old, _ := got.Input["old_string"].(string)
	replacement, _ := got.Input["new_string"].(string)
	if strings.Count(before, old) != 1 || strings.Replace(before, old, replacement, 1) != "x = 3\nkey = opensesame\nx = 2\nend\n" || got.Input["replace_all"] != false {
		t.Errorf("got %+v", got)
	}
	if strings.Contains(got.Context, "opensesame") || !strings.Contains(got.Context, "+x = 3") {
		t.Errorf("the agent is told %q", got.Context)
	}
}

func TestAnAmendedCommandIsJudgedAgain(t *testing.T) {
	t.Parallel()
	e := asking(t, `"rules": [{"tool": "bash", "program": "terraform", "action": "deny"}]`)
	amend := func(from, to string) func() hookReply {
		reply := e.tool("Bash", object{"command": from, "description": "kept"})
		e.Call(wire.MethodAnswer, amended(e.Approval(), wire.Amendment{Command: to}), nil)
		return reply
	}
	got := amend("git push --force origin main", "git push origin topic")()
	if got.Decision != "allow" || got.Input["command"] != "git push origin topic" || got.Input["description"] != "kept" || !strings.Contains(got.Context, "origin topic") {
		t.Errorf("a milder command: %+v", got)
	}
	if entry := get[[]wire.LogEntry](e, wire.MethodLog, nil)[0]; entry.Subject != "git push origin topic" {
		t.Errorf("the log has %+v", entry)
	}
	if got := amend("git push origin a", "terraform apply")(); got.Decision != "deny" || got.Input != nil {
		t.Errorf("a denied command: %+v", got)
	}

	reply := amend("git push origin b", "rm -rf ../elsewhere")
	again := e.Approval()
	if again.Subject.Full != "rm -rf ../elsewhere" || !strings.Contains(again.Warnings[0], "your version") {
		t.Fatalf("a new risk: %+v", again)
	}
	e.Answer(again, wire.AllowOnce)
	if got := reply(); got.Decision != "allow" || got.Input["command"] != "rm -rf ../elsewhere" {
		t.Errorf("after the second yes: %+v", got)
	}
}

func TestAnAmendmentThatCannotBePassedOnIsARejectionWithANote(t *testing.T) {
	t.Parallel()
	e := asking(t, "")
	want := e.authorize(shell("git push --force"))
	e.Call(wire.MethodAnswer, amended(e.Approval(), wire.Amendment{Command: "git push"}), nil)
	if d := want(policy.Deny); !strings.HasSuffix(d.Reason, "\ngit push") {
		t.Errorf("got %q", d.Reason)
	}

	e.Write("a.txt", "old\n")
	reply := e.hook("codex", object{"tool_name": "apply_patch", "tool_input": object{
		"command": "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** Add File: b.txt\n+b\n*** End Patch\n",
	}})
	a := e.previewed()
	if a.Subject.Full != "a.txt, b.txt" {
		t.Errorf("the patch is titled %q", a.Subject.Full)
	}
	e.Call(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Text: new("mine\n")})), nil)
	if got := reply(); got.Decision != "deny" || !strings.Contains(got.Reason, "-new\n+mine") {
		t.Errorf("got %+v", got)
	}
}

func TestAnAmendmentToAFileThatChangedMeanwhileAsksAgain(t *testing.T) {
	t.Parallel()
	e := asking(t, "")
	reply := e.tool("Write", object{"file_path": e.Write("a.txt", "1\n2\n3\n"), "content": "one\n2\nthree\n"})
	a := e.previewed()
	e.Write("a.txt", "0\n1\n2\n3\n4\n")
	e.Call(wire.MethodAnswer, amended(a, oneFile(wire.AmendedFile{Hunks: []int{0}})), nil)
	e.Answer(e.Approval(), wire.Reject)
	if got := reply(); got.Decision != "deny" {
		t.Errorf("got %+v", got)
	}
}
