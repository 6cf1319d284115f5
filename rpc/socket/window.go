package socket

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"gatepost/rpc/approval"
	"gatepost/rpc/gate"
	"gatepost/workspace/file"
)

// closingGrace is how long calls have to end with their own reason when a window closes.
const closingGrace = 500 * time.Millisecond

// Handler is all that an agent can reach.
type Handler interface {
	Authorize(context.Context, *gate.Request) gate.Answer
	Report(context.Context, *gate.Event) (gate.Receipt, error)
	Propose(context.Context, *gate.Proposal) gate.Answer
}

// Window is the listening end of one editor window. It is safe for concurrent use.
type Window struct {
	windows registry
	name    string
	handler Handler
	stop    context.CancelFunc
	serving sync.WaitGroup

	mu       sync.Mutex
	alive    *flock.Flock
	listener *net.UnixListener
	restored func(error)
	own      []entry
	closed   bool
}

// Listen opens a socket in the state directory and serves it. Hooks find it
// once its roots are announced.
func Listen(dirs file.Dirs, handler Handler) (*Window, error) {
	w := &Window{windows: registryOf(dirs), name: strconv.FormatUint(rand.Uint64N(1<<48), 36), handler: handler}
	w.alive = flock.New(w.path(lockName))
	ctx, stop := context.WithCancelCause(context.Background())
	w.stop = func() { stop(approval.ErrEditorLost) }
	if err := w.open(ctx); err != nil {
		w.stop()
		w.remove()
		return nil, fmt.Errorf("cannot open a socket in %s: %w", w.windows, err)
	}
	go w.stayReachable(ctx)
	return w, nil
}

// windowVariable names the window that a hook tries before any other.
const windowVariable = "GATEPOST_WINDOW"

// Variable is the NAME=value that sends the hooks of a child process to this
// window, which need not announce any root.
func (w *Window) Variable() string { return windowVariable + "=" + w.name }

func (w *Window) path(name string) string { return w.windows.path(w.name, name) }

// open makes the window's folder, and serves its socket.
func (w *Window) open(ctx context.Context) error {
	if err := os.MkdirAll(w.path(""), 0o700); err != nil {
		return err
	}
	if err := w.alive.Lock(); err != nil {
		return err
	}
	return withShortPath(w.path(socketName), func(short string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: short})
		if err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false) // short will soon name something else
		w.listener = listener
		w.serving.Go(func() { w.accept(ctx, listener) })
		return nil
	})
}

func (w *Window) remove() {
	w.alive.Close()
	os.RemoveAll(w.path(""))
}

func (w *Window) accept(ctx context.Context, listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(heartbeatEvery) // out of descriptors, for now
			continue
		}
		w.serving.Go(func() { w.serve(ctx, conn) })
	}
}

// Announce tells hooks the window's real roots. strict says that it restricts
// sessions beyond what is on disk: should it hang, hooks then deny rather than
// decide by themselves.
func (w *Window) Announce(roots []string, strict bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.own = nil
	for _, root := range roots {
		w.own = append(w.own, entry{w.name, strict, root})
	}
	return w.register(false)
}

// Focus makes this the window that new sessions prefer.
func (w *Window) Focus() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.register(true)
}

// SetReachable says whether the window can show anything to the user. While it
// cannot, calls go to any other that serves their project, even those that wait here.
func (w *Window) SetReachable(reachable bool) error {
	if reachable {
		return os.RemoveAll(w.path(unreachableName))
	}
	return os.WriteFile(w.path(unreachableName), nil, 0o600)
}

func (w *Window) register(front bool) error {
	if w.closed {
		w.own = nil
	}
	mine := func(e entry) bool { return e.window == w.name }
	return w.windows.update(func(entries []entry) []entry {
		at := slices.IndexFunc(entries, mine)
		if front || at < 0 {
			at = 0
		}
		return slices.Insert(slices.DeleteFunc(entries, mine), at, w.own...)
	})
}

// Close withdraws the window, and waits until the calls it holds are answered.
// Those that do not end by themselves are soon cancelled.
func (w *Window) Close() {
	w.mu.Lock()
	w.closed = true
	_ = w.register(false) // a later window or hook clears a stale entry
	w.mu.Unlock()
	w.listener.Close()
	defer w.stop()
	defer time.AfterFunc(closingGrace, w.stop).Stop()
	w.serving.Wait()
	w.remove()
}
