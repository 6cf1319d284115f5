package hook

import (
	"fmt"
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

func TestPiCalls(t *testing.T) {
	w := fixture.New(t)
	for _, name := range []string{"cafe\u0301", "shot 1\u202FPM.png", "it’s", "a b"} {
		w.Write(name, "")
	}
	for _, c := range []struct{ tool, input, want string }{
		{"read", `{"path":"it's not there"}`, `read {"path":"it's not there"}`},
		{"read", `{"path":"it's"}`, `read {"path":"it's"} + read {"path":"it’s"}`},
		{"read", `{"path":"caf\u00e9"}`, "read {\"path\":\"caf\u00e9\"} + read {\"path\":\"cafe\u0301\"}"},
		{"read", `{"path":"shot 1 PM.png"}`, "read {\"path\":\"shot 1 PM.png\"} + read {\"path\":\"shot 1\u202FPM.png\"}"},
		{"read", `{"path":"a\u3000b"}`, "read {\"path\":\"a\u3000b\"} + read {\"path\":\"a b\"}"},
		{"read", `{"path":"@~/x"}`, `read {"path":"@~/x"} + read {"path":"~/x"}`},
		{"write", `{"path":"file:///srv/%2Eenv#top","content":""}`, `write {"path":"/srv/.env","content":""}`},
		{"grep", `{"pattern":"a.b","glob":"././src/*.go","literal":true}`, `search {"pattern":"a\\.b","glob":"src/*.go"}`},
		{"edit", `{"path":"f","edits":[{"oldText":"a","newText":"b"},{"oldText":"c","newText":"a"}]}`, `edit {"path":"f","edits":[{"old":"a","new":"b"},{"old":"c","new":"a"}]}`},
		{"edit", `{"path":"f","edits":[{"oldText":"a","newText":"c"},{"oldText":"c","newText":"d"}]}`, `edit {"path":"f"}`},
		{"powershell", `{"command":"dir"}`, `shell {"command":"dir","shell":"powershell"}`},
		{"deploy", `{"to":"live"}`, `deploy {"arguments":{"to":"live"}}`},
		{"tool_search", `{"query":"issues"}`, "no opinion"},
	} {
		got := describeCalls(w.Dirs, ToolUse{Agent: agent.Pi, Name: c.tool, Input: []byte(c.input), Cwd: w.Root})
		if got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.tool, c.input, got, c.want)
		}
	}
}

func TestPiEventsThatAreNotTheUsers(t *testing.T) {
	for _, payload := range []string{`{"type":"input","source":"extension","text":"go on"}`, `{"type":"session_shutdown","reason":"reload"}`} {
		if m, err := read(agent.Pi, []byte(payload)); err != nil || m.event != ignored {
			t.Errorf("%s: event %v, %v", payload, m.event, err)
		}
	}
}

func TestPiCommandsAreJudgedForItsShell(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.Settings(), `{"defaultPermission": "smart"}`)
	for _, c := range []struct {
		shell string
		hasUI bool
		want  policy.Verdict
	}{{"", false, policy.Allow}, {"/bin/zsh", false, policy.Allow}, {"/usr/bin/fish", true, policy.Ask}, {"/usr/bin/fish", false, policy.Deny}} {
		payload := fmt.Sprintf(`{"type":"tool_call","toolName":"bash","input":{"command":"ls"},"sessionId":"s","cwd":%q,"shellPath":%q,"hasUI":%t}`, w.Root, c.shell, c.hasUI)
		if got := w.Run(payload, "hook", "pi").Stdout; !strings.Contains(got, fmt.Sprintf(`"decision":%q`, c.want)) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestPiQuestionShowsControlCharacters(t *testing.T) {
	m, _ := read(agent.Pi, []byte(`{"type":"tool_call","toolName":"bash","input":{"command":"rm x\u001b[2K"}}`))
	question := writePi(m, &reply{verdict: policy.Ask, reason: "It deletes."}).raw("question")
	if text := unquote(question); !strings.HasPrefix(text, "rm x") || strings.Contains(text, "\x1b") {
		t.Errorf("the question is %q", text)
	}
}
