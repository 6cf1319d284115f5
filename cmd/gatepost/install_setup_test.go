//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"gatepost/workspace/fixture"
)

// newUser has Claude Code with a rule, a project with another, and a session of four calls of which one destroys.
func newUser(t *testing.T) *fixture.World {
	w := fixture.New(t)
	w.Write("~/.claude/settings.json", `{"permissions": {"deny": ["Bash(shred:*)"]}}`)
	w.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(gh issue:*)"]}}`)
	var transcript strings.Builder
	for i, command := range []string{"ls", "git status", "touch notes.txt", "git push --force"} {
		fmt.Fprintf(&transcript, `{"type":"assistant","cwd":%q,"sessionId":"s","timestamp":%q,"message":{"content":[{"type":"tool_use","id":"toolu_%020d","name":"Bash","input":{"command":%q}}]}}`+"\n",
			w.Root, time.Now().Format(time.RFC3339), i, command)
	}
	w.Write("~/.claude/projects/p/s.jsonl", transcript.String())
	return w
}

// installOnATerminal runs `gatepost install` with some lines typed ahead.
func installOnATerminal(t *testing.T, w *fixture.World, typed string, args ...string) string {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Skip("there is no terminal to be had: ", err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	if _, err := keyboard.WriteString(typed); err != nil {
		t.Fatal(err)
	}
	cmd := w.Command(fixture.Binary(t), append([]string{"install"}, args...)...)
	cmd.Stdin = terminal
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestSetUpInOneStep(t *testing.T) {
	w := newUser(t)
	out := installOnATerminal(t, w, "y\ny\n", "claude")
	t.Log(out)
	for _, want := range []string{"Claude Code is connected", "Trusted", "Saved to", "Containment", "(4 calls) would have had at most 25.0 prompts"} {
		if !strings.Contains(out, want) || strings.Contains(out, "@@") {
			t.Errorf("want a summary with %q:\n%s", want, out)
		}
	}
	for command, want := range map[string]string{"shred a": "DENY", "gh issue close 7": "ALLOW", "touch a": "ALLOW"} {
		if got := w.Run("", "check", command).Stdout; !strings.HasPrefix(got, want) {
			t.Errorf("%s: want %s, got %s", command, want, got)
		}
	}
	if again := installOnATerminal(t, w, "n\nn\nn\nn\nn\nn\nn\n"); !strings.Contains(again, "already connected") || strings.Contains(again, "Trust ") || strings.Contains(again, "Import these") {
		t.Errorf("a second run:\n%s", again)
	}
}

func TestSetUpLoosensNothingWithoutAYes(t *testing.T) {
	for name, install := range map[string]func(*fixture.World) string{
		"declined":    func(w *fixture.World) string { return installOnATerminal(t, w, "n\n\n", "--yes") },
		"no terminal": func(w *fixture.World) string { return w.Run("y\ny\n", "install", "--yes").Stdout },
	} {
		w := newUser(t)
		if out := install(w); !strings.Contains(out, "`gatepost trust`") || !strings.Contains(out, "`gatepost import`") {
			t.Errorf("%s:\n%s", name, out)
		}
		if trusted, rules := w.Run("", "trust", "list").Stdout, w.Run("", "rules").Stdout; !strings.Contains(trusted, "No folder") || !strings.Contains(rules, "No rule") {
			t.Errorf("%s: %s%s", name, trusted, rules)
		}
	}
}
