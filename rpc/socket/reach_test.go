//go:build unix

package socket

import (
	"context"
	"path/filepath"
	"testing"

	"gatepost/rpc/gate"
	"gatepost/workspace/fixture"
)

func TestAWindowForAnyRootServesWhatNoEditorHolds(t *testing.T) {
	w := fixture.New(t)
	other := filepath.Dir(w.Write("~/other/file", ""))
	inbox := open(t, w, named("inbox"), AnyRoot)
	wantWindow(t, w, w.Root, "s", "inbox")

	editor := open(t, w, named("editor"), w.Root)
	must(t, inbox.Focus())
	wantWindow(t, w, w.Root, "s", "editor")
	wantWindow(t, w, other, "t", "inbox")
	w.Git("commit", "-q", "--allow-empty", "-m", "first")
	w.Git("worktree", "add", "-q", w.Path("~/tree"))
	wantWindow(t, w, w.Path("~/tree"), "u", "editor")

	editor.Close()
	wantWindow(t, w, w.Root, "s", "inbox")
}

func TestCallsLeaveAWindowThatTheUserCannotReach(t *testing.T) {
	w := fixture.New(t)
	arrived, withdrawn := make(chan struct{}), make(chan struct{})
	dropped := open(t, w, func(ctx context.Context, req *gate.Request) gate.Answer {
		if req.Session == "waiting" {
			close(arrived)
			<-ctx.Done()
			close(withdrawn)
		}
		return named("dropped")(ctx, req)
	}, w.Root)
	must(t, dropped.SetReachable(false))
	wantWindow(t, w, w.Root, "old", "dropped") // the connection may come back

	moved := make(chan struct{})
	go func() {
		defer close(moved)
		wantWindow(t, w, w.Root, "waiting", "new")
	}()
	<-arrived
	open(t, w, named("new"), w.Root)
	<-moved
	<-withdrawn
	wantWindow(t, w, w.Root, "old", "new")

	must(t, dropped.SetReachable(true))
	must(t, dropped.Focus())
	wantWindow(t, w, w.Root, "old", "dropped")
}
