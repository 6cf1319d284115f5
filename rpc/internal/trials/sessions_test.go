package trials

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

// send gives the hook one event of a Codex session in dir.
func (c *controlled) send(session, dir, event, command string) {
	c.Run(fmt.Sprintf(
		`{"session_id": %q, "cwd": %q, "hook_event_name": %q, "tool_name": "Bash", "tool_input": {"command": %q}, "tool_use_id": "c%d"}`,
		session, dir, event, command, c.calls.Add(1)), "hook", "codex")
}

// in returns the same world, with its commands run in dir.
func (c *controlled) in(dir string) *controlled {
	w := *c.World
	w.Root = dir
	return &controlled{World: &w, t: c.t}
}

func TestCommandsKeepToTheirWorktree(t *testing.T) {
	c := newControlled(t)
	c.Git("commit", "-q", "--allow-empty", "-m", "Start")
	topic, idle := filepath.Join(c.Base, "topic"), c.Path("trees/idle")
	c.Git("worktree", "add", "-q", topic)
	c.Git("worktree", "add", "-q", idle)
	c.send("first", c.Root, "PreToolUse", "git push origin main")
	c.send("second", topic, "PreToolUse", "git push --force origin topic")

	c.in(filepath.Dir(c.Write("src/main.go", ""))).step(0, "Codex in project", "mode", "plan")
	c.step(0, "plan", "mode", "--session", "first")
	c.in(topic).step(0, "smart", "mode")
	c.in(topic).step(0, "worktree topic", "mode", "ask")
	c.step(0, "plan", "mode")
	c.in(idle).step(1, "--session", "mode", "edits")

	library := filepath.Dir(c.Write("../library/lib.go", ""))
	c.step(0, "", "add-dir", library)
	c.step(0, library, "add-dir")
	c.in(topic).step(0, "no extra directories", "add-dir")

	c.step(0, "git push origin main", "approve", "--show")
	c.in(topic).step(0, "--force", "approve", "--show")
}

func TestStatusKnowsEndedSessions(t *testing.T) {
	c := newControlled(t)
	c.step(0, "No agent has made a call", "status")
	c.send("first", c.Root, "PreToolUse", "ls")
	c.send("first", c.Root, "SessionEnd", "")
	if text := c.step(0, "1 session ended", "status"); strings.Contains(text, "No agent") {
		t.Error(text)
	}
	c.step(1, "no agent has a session open", "mode", "plan")
}

func TestAnEditorOutlivesItsStateDirectory(t *testing.T) {
	c := newControlled(t)
	c.step(0, "", "install", "codex")
	editor := rpctest.Start(t, c.World, rpctest.Options{Trusted: new(true)})
	// Unlike deleting, this cannot collide with the window as it recovers.
	if err := os.Rename(c.Dirs.State, filepath.Join(c.Base, "deleted")); err != nil {
		t.Fatal(err)
	}
	for notice := (protocol.ShowMessageParams{}); !strings.Contains(notice.Message, "reach this window again"); {
		editor.Next(protocol.MethodWindowShowMessage, &notice)
	}
	if _, err := os.Stat(filepath.Join(c.Dirs.State, "bin", "gatepost")); err != nil {
		t.Error("the hooks' program did not come back:", err)
	}
	c.step(0, "open, and gets the questions", "status")
	c.hook("touch notes.txt")(true)
	verdict := c.hook("git push origin main")
	editor.Answer(editor.Approval(), wire.AllowOnce)
	verdict(true)
}
