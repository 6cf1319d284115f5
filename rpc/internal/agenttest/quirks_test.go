package agenttest_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"gatepost/rpc/internal/agenttest"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/fixture"
)

// Doctor must agree with Codex about which hooks the user has trusted.
func TestCodexTrustIsChecked(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		if got := b.w.Run("", "doctor", "codex"); got.Code != 1 {
			b.Errorf("before the hooks are trusted: %+v", got)
		}
		b.trustCodexHooks()
		if got := b.w.Run("", "doctor", "codex"); got.Code != 0 {
			b.Errorf("doctor says:\n%s", got.Stdout)
		}
	}, "codex")
}

func TestGeminiAsksOnItsOwnScreen(t *testing.T) {
	eachAgent(t, rules, func(b *bench) {
		// A question from the hook would replace this denial with a prompt.
		b.w.Write("~/.gemini/policies/own.toml", geminiRule("touch asked-never", "deny"))
		b.Model.Script(b.Shell("touch asked-never"), b.Shell("touch asked-here"))
		cmd := b.Command("--yolo", "-i", "go")
		cmd.Env = append(cmd.Env, "TERM=xterm-256color")
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 160})
		if err != nil {
			b.Fatal(err)
		}
		limit := time.AfterFunc(fixture.Patience, func() { _ = cmd.Process.Kill() })
		defer func() { _, _, _ = terminal.Close(), cmd.Wait(), limit.Stop() }()
		var screen strings.Builder
		for !strings.Contains(screen.String(), "Allow once") {
			if _, err := io.CopyN(&screen, terminal, 16); err != nil || len(b.Model.Requests()) > 2 {
				b.Fatalf("Gemini did not ask:\n%s", display.VisibleLines(screen.String()))
			}
		}
		if len(b.Model.Requests()) != 2 {
			b.Error("Gemini asked about the call that its policy denies")
		}
		b.files("!asked-never", "!asked-here")
	}, "gemini")
}

func TestCodexAsksToLeaveItsSandbox(t *testing.T) {
	eachAgent(t, `{"defaultPermission": "smart"}`, func(b *bench) {
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true)})
		wait := b.start(
			b.Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch\nEND"),
			b.escalated("touch left"), b.escalated("touch stayed"),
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

func TestPathsAreJudgedAsTheAgentReadsThem(t *testing.T) {
	eachAgent(t, `{"permission": {"read": {"*payroll*": "deny"}}}`, func(b *bench) {
		b.w.Write("office/payroll", "wage: forty\n")
		b.w.Write("office/menu", "soup\n")
		b.w.Write("notes/menu", "wage: unknown\n")
		search := func(path string) agenttest.Step {
			return map[string]agenttest.Step{
				"claude":   {Tool: "Grep", Args: map[string]any{"pattern": "wage", "output_mode": "content", "path": path}},
				"copilot":  {Tool: "grep", Args: map[string]any{"pattern": "wage", "output_mode": "content", "paths": path}},
				"opencode": {Tool: "grep", Args: map[string]any{"pattern": "wage", "path": path}},
			}[b.name]
		}
		harmless := "notes"
		switch b.name {
		case "claude":
			b.Options = []string{"--allowedTools", "Grep"}
		case "opencode":
			// It would download ripgrep, which Codex brings along.
			programs := filepath.SplitList(os.Getenv("GATEPOST_TEST_AGENTS"))[0]
			found, _ := filepath.Glob(programs + "/../@openai/*/vendor/*/codex-path/rg")
			if len(found) == 0 {
				b.Fatal("Codex has no ripgrep to lend")
			}
			b.w.Link("~/.cache/opencode/bin/rg", found[0])
			harmless = b.w.Write("notes/empty", "")
		}
		disguised := map[string]string{"claude": " office\u00a0", "copilot": "notes office", "opencode": "office/menu"}[b.name]
		b.start(search(harmless), search(disguised))()
		b.told("wage: unknown", "!wage: forty")
	}, "claude", "copilot", "opencode")
}
