package acp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
	"gatepost/workspace/fixture"
)

// turn plays an editor for one prompt, allows once whatever asks, and returns the titles of the prompts.
func turn(editor *side, w *fixture.World) (asked []string, last line) {
	return answerTurn(editor, w, func() string { return "once" })
}

// answerTurn is turn with a choice of answers, and more blocks for the prompt.
func answerTurn(editor *side, w *fixture.World, choice func() string, blocks ...object) (asked []string, last line) {
	editor.begin()
	editor.next("protocolVersion")
	editor.open(w)
	opened := editor.next("sessionId", "!yolo", "!#autopilot", `!"value":"on"`)
	editor.call("turn", "session/prompt", object{"sessionId": opened.at("result", "sessionId"), "prompt": append(blocks, object{"type": "text", "text": "go"})})
	for {
		l := editor.next()
		path, _ := l.at("params", "path").(string)
		switch l.at("method") {
		case nil:
			return asked, l
		case "session/request_permission":
			editor.holds(l.text, `"id":"gatepost-`)
			asked = append(asked, l.at("params", "toolCall", "title").(string))
			editor.choose(l, choice())
		case "fs/read_text_file":
			text, _ := os.ReadFile(path)
			editor.reply(l, object{"content": string(text)})
		case "fs/write_text_file":
			w.Write(path, l.at("params", "content").(string))
			editor.reply(l, object{})
		}
	}
}

func TestTheSDKsExampleAgent(t *testing.T) {
	w := world(t, `{}`)
	agent := filepath.Join(w.Base, "agent")
	if out, err := exec.Command("go", "build", "-o", agent, "github.com/coder/acp-go-sdk/example/agent").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	editor := connect(t, w.Command(fixture.Binary(t), "acp", "--", agent))
	asked, last := turn(editor, w)
	editor.holds(last.text, "end_turn")
	if !slices.Equal(asked, []string{"/project/config.json"}) {
		t.Errorf("asked about %q", asked)
	}
	editor.holds(w.Run("", "log").Stdout, "allow", "outside-project")
}

func TestRealAgents(t *testing.T) {
	const secret = "plum-7f3a9c1e5b2d4086"
	for _, c := range []struct {
		name, agent, flag string
		hooks             bool
	}{
		{"gemini", "gemini", "--acp", false},
		{"copilot", "copilot", "--acp", false},
		{"copilot with hooks", "copilot", "--acp", true},
		{"opencode", "opencode", "acp", false},
		{"opencode with hooks", "opencode", "acp", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := world(t, `{"permission": {"bash": {"touch asked": "ask", "touch denied": "deny"}, "edit": {"notes.txt": "ask"}}}`)
			cli := agenttest.New(t, w, c.agent)
			if c.hooks {
				if result := w.Run("", "install", c.agent); result.Code != 0 {
					t.Fatal(result)
				}
			}
			w.Write(".env", "SERVICE_TOKEN="+secret+"\n")
			notes := w.Write("notes.txt", "hello\nkey "+secret+"\n")
			edit := map[string]agenttest.Step{
				"gemini":   {Tool: "replace", Args: object{"file_path": notes, "old_string": "hello", "new_string": "bye", "instruction": "Reword"}},
				"copilot":  {Tool: "edit", Args: object{"path": notes, "old_str": "hello", "new_str": "bye"}},
				"opencode": {Tool: "edit", Args: object{"filePath": notes, "oldString": "hello", "newString": "bye"}},
			}[c.agent]
			cli.Model.Script(cli.Shell("touch harmless"), cli.Shell("touch asked"), cli.Read("notes.txt"), edit, cli.Shell("touch denied"))
			agent := cli.Command(c.flag)
			cmd := w.Command(fixture.Binary(t), append([]string{"acp", "--"}, agent.Args...)...)
			cmd.Env = agent.Env
			editor := connect(t, cmd)
			want := []string{"touch asked", "notes.txt"}
			if c.agent == "gemini" {
				want = append(want, "notes.txt") // its read cannot be redacted
			}
			if asked, _ := turn(editor, w); !slices.Equal(asked, want) {
				t.Errorf("asked about %q\n%s", asked, w.Run("", "log").Stdout)
			}
			for name, want := range map[string]bool{"harmless": true, "asked": true, "denied": false} {
				if _, err := os.Stat(w.Path(name)); (err == nil) != want {
					t.Errorf("%s: %v", name, err)
				}
			}
			if text, _ := os.ReadFile(notes); string(text) != "bye\nkey "+secret+"\n" {
				t.Errorf("the edit left %q", text)
			}
			if requests := cli.Model.Requests(); len(requests) < 5 {
				t.Errorf("the agent made only %d steps", len(requests))
			} else if c.agent != "gemini" && strings.Contains(requests[3], secret) {
				t.Error("the model read the secret")
			}
		})
	}
}
