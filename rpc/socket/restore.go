package socket

import (
	"context"
	"os"
	"slices"
	"time"
)

// checkEvery is how often a window looks whether hooks can still find it.
const checkEvery = 250 * time.Millisecond

// OnRestore has report called whenever the window has found its files deleted
// and has made them again, or with the error when it first fails to.
func (w *Window) OnRestore(report func(error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.restored = report
}

// stayReachable restores the window until it closes. It polls, since a watch
// would be deleted along with the state directory.
func (w *Window) stayReachable(ctx context.Context) {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		w.mu.Lock()
		lost, err := w.restore(ctx, failing)
		report := w.restored
		w.mu.Unlock()
		if lost && report != nil && (err == nil || !failing) {
			report(err)
		}
		failing = err != nil
	}
}

// restore makes again what is missing of the window, and reports whether
// anything was. It needs w.mu.
func (w *Window) restore(ctx context.Context, unfinished bool) (lost bool, err error) {
	if w.closed {
		return false, nil
	}
	if !w.has(socketName) || !w.has(lockName) {
		w.listener.Close() // the calls that it has accepted go on
		w.remove()
		if err := w.open(ctx); err != nil {
			return true, err
		}
	} else if w.listed() && !unfinished {
		return false, nil
	}
	return true, w.register(false)
}

func (w *Window) has(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

// listed reports whether the registry lists the window. It is also true when the
// list cannot be read, which writing it would not mend.
func (w *Window) listed() bool {
	if len(w.own) == 0 {
		return true
	}
	entries, err := w.windows.read()
	return err != nil || slices.Contains(entries, w.own[0])
}
