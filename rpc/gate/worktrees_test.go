package gate_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
)

// withOldWorktree adds a worktree that was there before any session.
func withOldWorktree(d *desk) string {
	d.Git("commit", "-q", "--allow-empty", "-m", "start")
	old := filepath.Join(d.Base, "old")
	d.Git("worktree", "add", "-q", old)
	yesterday := time.Now().AddDate(0, 0, -1)
	d.must(os.Chtimes(d.Path(".git/worktrees/old/commondir"), yesterday, yesterday))
	return old
}

func (d *desk) addWorktree(name string) string {
	top := filepath.Join(d.Base, name)
	d.Git("worktree", "add", "-q", top)
	d.ws.Invalidate()
	return top
}

func from(dir string, req *gate.Request) *gate.Request {
	req.Cwd = dir
	return req
}

func TestASessionOwnsTheWorktreesItAdds(t *testing.T) {
	d := withEditor(t, `{"defaultPermission": "smart"}`)
	old := withOldWorktree(d)
	d.choose(d.shell("git worktree add ../mine"), wire.AllowOnce, allow)
	d.asks(d.shell("git worktree add ../refused"))
	d.choose(d.shell("git worktree add ../old"), wire.AllowOnce, allow)
	mine, refused := d.addWorktree("mine"), d.addWorktree("refused")

	d.gets(d.write(mine+"/a.txt", "a"), allow, "")
	d.gets(from(mine, d.shell("touch b.txt")), allow, "")
	d.asks(d.write(refused+"/a.txt", "a"))
	d.asks(from(old, d.shell("touch b.txt")))

	d.choose(d.write(old+"/deep/a.txt", "a"), wire.AllowSession, allow)
	d.gets(d.write(old+"/b.txt", "b"), allow, "")
}

func TestASessionOwnsTheWorktreeItMovesTo(t *testing.T) {
	d := withEditor(t, "")
	old := withOldWorktree(d)
	other := d.addWorktree("other")
	d.choose(d.call(policy.WorkspaceMove, policy.Input{Path: old}), wire.AllowOnce, allow)
	d.gets(from(old, d.shell("touch a.txt")), allow, "")
	d.gets(from(old, d.shell("touch b.txt")), allow, "")
	d.asks(from(other, d.shell("touch a.txt")))

	d.report(gate.SessionEnd, "")
	d.gets(from(other, d.shell("touch resumed.txt")), allow, "")
}

func TestASubAgentOwnsTheWorktreeMadeForIt(t *testing.T) {
	d := withEditor(t, "")
	old := withOldWorktree(d)
	d.otherCall()
	time.Sleep(20 * time.Millisecond) // file times lag the clock by a tick
	isolated := d.addWorktree("isolated")
	bySubAgent := func(dir string) *gate.Request {
		req := from(dir, d.shell("touch a.txt"))
		req.SubAgent = "helper"
		return req
	}
	d.gets(bySubAgent(isolated), allow, "")
	d.asks(bySubAgent(old))
	d.asks(from(isolated, d.shell("touch a.txt")))
}
