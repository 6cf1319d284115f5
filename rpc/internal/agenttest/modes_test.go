package agenttest_test

import (
	"os"
	"strings"
	"testing"

	"gatepost/rpc/internal/agenttest"
)

// In each of Claude Code's modes: an edit, a deferred call that its rules allow, one that they
// do not, and one that cannot be undone. No editor is open, so every prompt is Claude Code's.
func TestClaudesModes(t *testing.T) {
	for _, c := range []struct{ mode, asks, makes string }{
		{"default", "edited.txt unlisted --force", "edited.txt ~/listed ~/unlisted"},
		{"acceptEdits", "unlisted --force", "edited.txt ~/listed ~/unlisted"},
		{"auto", "--force", "edited.txt ~/listed"},
		{"dontAsk", "--force", "!edited.txt ~/listed !~/unlisted"},
		{"bypassPermissions", "--force", "edited.txt ~/listed ~/unlisted"},
	} {
		t.Run(c.mode, func(t *testing.T) {
			t.Parallel()
			if c.mode == "bypassPermissions" && agenttest.RanUnprivileged(t) {
				return
			}
			eachAgentAlone(t, func(b *bench) {
				b.w.Write("~/.claude/settings.json", `{"permissions": {"allow": ["Bash(git init *listed-*)", "Bash(rm *)"]}}`)
				b.install(`{}`)
				b.w.Write("~/precious/notes", "Keep these.\n")
				u := b.newUser(false)
				b.attend(u, c.mode,
					agenttest.Step{Tool: "Write", Args: object{"file_path": b.w.Path("edited.txt"), "content": "new\n"}},
					b.Shell("git init -q -b listed-one "+b.w.Path("~/listed")), b.Shell("git init -q "+b.w.Path("~/unlisted")),
					b.Shell("rm -r --force "+b.w.Path("~/precious")),
				)
				b.files(append(strings.Fields(c.makes), "~/precious/notes")...)
				b.prompted(u.asked(), strings.Fields(c.asks)...)

				// With nobody at its prompt, the call is refused.
				b.Options = []string{"--permission-mode", c.mode}
				b.start(b.Shell("rm -r --force " + b.w.Path("~/precious")))()
				b.files("~/precious/notes")
			}, "claude")
		})
	}
}

// prompted checks that there was one prompt about each of some texts, in their order, and no other.
func (b *bench) prompted(prompts []string, texts ...string) {
	b.Helper()
	same := len(prompts) == len(texts)
	for i := 0; same && i < len(texts); i++ {
		same = strings.Contains(prompts[i], texts[i])
	}
	if !same {
		b.Errorf("want prompts about %q, got:\n%s\nthe log:\n%s", texts, strings.Join(prompts, "\n"), b.gatepost("log"))
	}
}

// A deferred call runs exactly if the agent alone would run it, and nobody is asked.
func TestADeferredCallFollowsTheAgentsRules(t *testing.T) {
	eachAgent(t, `{}`, func(b *bench) {
		switch b.name {
		case "copilot":
			b.Options = []string{"--allow-all"}
		case "opencode":
			b.w.Write("opencode.json", `{"permission": {"external_directory": "allow"}}`)
		}
		u := b.newUser(true)
		outside := b.w.Path("~/deferred")
		b.start(b.Shell("touch " + outside))()
		b.prompted(u.asked())
		if _, err := os.Stat(outside); err != nil || !strings.Contains(b.gatepost("log"), "by deferred") {
			b.Errorf("the call was not left to the agent: %v", err)
		}
	}, "gemini", "copilot", "opencode")
}
