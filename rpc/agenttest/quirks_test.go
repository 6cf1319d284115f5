package agenttest_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/go-json-experiment/json"

	"gatepost/rpc/agenttest"
	"gatepost/rpc/rpctest"
	"gatepost/rpc/wire"
)

// Doctor must agree with Codex about which hooks the user has trusted.
func TestCodexTrustIsChecked(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		if got := b.w.Run("", "doctor", "codex"); got.Code != 1 {
			b.Errorf("before the hooks are trusted: %+v", got)
		}
		server := b.Command("app-server")
		requests, _ := server.StdinPipe()
		responses, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			b.Fatal(err)
		}
		defer func() { _, _ = requests.Close(), server.Wait() }()
		fmt.Fprintln(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
		fmt.Fprintln(requests, `{"id":2,"method":"hooks/list","params":{}}`)
		var response struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		for lines := bufio.NewScanner(responses); response.ID != 2 && lines.Scan(); {
			_ = json.Unmarshal(lines.Bytes(), &response, json.MatchCaseInsensitiveNames(true))
		}
		config, _ := os.ReadFile(b.w.Path("~/.codex/config.toml"))
		for _, folder := range response.Result.Data {
			for _, hook := range folder.Hooks {
				config = fmt.Appendf(config, "\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
			}
		}
		b.w.Write("~/.codex/config.toml", string(config))
		if got := b.w.Run("", "doctor", "codex"); got.Code != 0 {
			b.Errorf("doctor says:\n%s\nabout:\n%s", got.Stdout, config)
		}
	}, "codex")
}

func TestGeminiAsksOnItsOwnScreen(t *testing.T) {
	eachAgent(t, rules, func(b *bench) {
		b.Model.Script(b.Shell("touch asked-here"))
		cmd := b.Command("--yolo", "-i", "go")
		cmd.Env = append(cmd.Env, "TERM=xterm-256color")
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 160})
		if err != nil {
			b.Fatal(err)
		}
		limit := time.AfterFunc(rpctest.Patience, func() { _ = cmd.Process.Kill() })
		defer func() { _, _, _ = terminal.Close(), cmd.Wait(), limit.Stop() }()
		var screen strings.Builder
		for !strings.Contains(screen.String(), "Allow once") {
			if _, err := io.CopyN(&screen, terminal, 16); err != nil || len(b.Model.Requests()) > 1 {
				b.Fatalf("Gemini did not ask:\n%s", wire.VisibleLines(screen.String()))
			}
		}
		b.files("!asked-here")
	}, "gemini")
}

func TestCodexAsksToLeaveItsSandbox(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true)})
		escalated := func(command string) agenttest.Step {
			step := b.Shell(command)
			step.Args["sandbox_permissions"], step.Args["justification"] = "require_escalated", "It needs to"
			return step
		}
		wait := b.start(
			b.Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch\nEND"),
			escalated("touch left"), escalated("touch stayed"),
		)
		defer editor.Kill()
		editor.Answer(b.approval(editor, "touch left"), wire.AllowOnce)
		editor.Answer(b.approval(editor, "touch stayed"), wire.Reject)
		wait()
		b.files("patched", "left", "!stayed")
	}, "codex")
}

func TestGeminiEditsOnlyWhatWasJudged(t *testing.T) {
	eachAgent(t, `{"permission": {"edit": {"private/*": "deny"}}}`, func(b *bench) {
		file := b.w.Write("private/notes.txt", "old\n")
		b.w.Write(".env", "MODE=unlisted words\n")
		b.start(
			agenttest.Step{Tool: "replace", Args: map[string]any{"file_path": "notes.txt", "instruction": "Change it", "old_string": "old", "new_string": "new"}},
			agenttest.Step{Tool: "read_file", Args: map[string]any{"file_path": "%2eenv"}},
		)()
		if text, _ := os.ReadFile(file); string(text) != "old\n" {
			b.Errorf("the denied file now holds %q", text)
		}
		b.told("!MODE=")
	}, "gemini")
}

func TestCopilotAsksOnceThroughThreeHooks(t *testing.T) {
	eachAgent(t, rules, func(b *bench) {
		b.gatepost("install", "vscode")
		b.gatepost("install", "--project", "claude")
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true)})
		wait := b.start(b.Shell("touch harmless"), b.Shell("touch asked-first"), b.Shell("touch asked-second"))
		defer editor.Kill()
		editor.Answer(b.approval(editor, "asked-first"), wire.AllowOnce)
		editor.Answer(b.approval(editor, "asked-second"), wire.AllowOnce)
		wait()
		b.files("harmless", "asked-first", "asked-second")
	}, "copilot")
}

// This drives the server behind OpenCode's screen, since `opencode run` rejects
// every prompt at once.
func TestOpenCodesOwnPromptIsAnswered(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		b.w.Write("opencode.json", `{"permission": {"bash": "ask"}}`)
		b.Model.Script(b.Shell("touch harmless"))
		server := b.Command("serve", "--hostname", "127.0.0.1", "--port", "0")
		output, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			b.Fatal(err)
		}
		defer func() { _, _ = server.Process.Kill(), server.Wait() }()
		address := ""
		for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
			_, address, _ = strings.Cut(lines.Text(), "listening on ")
		}
		post := func(path, body string) (created struct {
			ID string `json:"id"`
		}) {
			client := http.Client{Timeout: 2 * rpctest.Patience}
			response, err := client.Post(address+path, "application/json", strings.NewReader(body))
			if err != nil {
				b.Fatal(err)
			}
			defer response.Body.Close()
			if err := json.UnmarshalRead(response.Body, &created); err != nil {
				b.Fatal(err)
			}
			return created
		}
		post("/session/"+post("/session", `{"title": "test"}`).ID+"/message", `{"parts": [{"type": "text", "text": "go"}]}`)
		b.files("harmless")
	}, "opencode")
}
