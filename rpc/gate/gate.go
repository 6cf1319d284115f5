// Package gate is the one path from an agent's request to a final answer:
// sessions, grants, approvals, the reviewer, the log and redaction.
package gate

import (
	"context"
	"sync"
	"time"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// Asker puts approvals in front of the user.
type Asker interface {
	// Ask blocks until the user answers or ctx ends; context.Cause then says why
	// the approval is withdrawn. Any other error means that the editor is lost.
	// Each value from updates is the same approval with a newer preview.
	Ask(ctx context.Context, approval *wire.Approval, updates <-chan *wire.Approval) (wire.Answer, error)
}

// Options say where a Gate keeps its state and whom it asks.
type Options struct {
	Dirs file.Dirs
	// Workspace holds an editor's roots. With none, each session is judged in
	// the root of its first call.
	Workspace *workspace.Workspace
	// Engine, when set, is the one that the caller also uses for Workspace.
	Engine *policy.Engine
	// Asker is nil when there is no editor.
	Asker Asker
	// Changed is called when sessions, grants, rules or the log have changed.
	// It must return at once.
	Changed func()
	// Warn tells the user of a fault. Without it, warnings go in the answers.
	Warn func(message string)
	// Now reads the wall clock; nil means the system's.
	Now func() time.Time
}

// Gate answers agents. It is safe for concurrent use, also by many processes.
type Gate struct {
	opts     Options
	sessions state.Sessions
	window   *scope // nil without a Workspace
	self     func() state.Process
	previews chan struct{} // holds a token for each preview being made
	opened   time.Time

	mu        sync.Mutex
	scopes    map[string]*scope // by pinned root
	waiting   waiting
	wake      chan struct{} // closed when a verdict may have changed
	mode      windowMode
	recent    map[string]time.Time // the window's sessions, and when each last called
	recalled  sync.Once            // fills recent from the disk
	unsaved   []string
	logWarned bool
}

// New returns a Gate and reads nothing yet.
func New(opts Options) *Gate {
	g := &Gate{opts: opts, sessions: state.OpenSessions(opts.Dirs), self: sync.OnceValue(state.OwnProcess), previews: make(chan struct{}, 4)}
	if opts.Workspace != nil {
		g.window, g.opened = newScope(opts.Workspace, opts.Engine), g.now()
	}
	return g
}

// now drops the monotonic reading, which stands still while a machine sleeps.
func (g *Gate) now() time.Time {
	if g.opts.Now != nil {
		return g.opts.Now().Round(0)
	}
	return time.Now().Round(0)
}

func (g *Gate) changed() {
	if g.opts.Changed != nil {
		g.opts.Changed()
	}
}

// Reloaded has every pending approval decided again. Call it after settings
// or trust have changed.
func (g *Gate) Reloaded() {
	g.mu.Lock()
	if g.wake != nil {
		close(g.wake)
		g.wake = nil
	}
	g.mu.Unlock()
	g.changed()
}

// reloads returns a channel that the next Reloaded closes.
func (g *Gate) reloads() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.wake == nil {
		g.wake = make(chan struct{})
	}
	return g.wake
}

// SetUnsaved lists the real paths of the files with unsaved changes in the editor.
func (g *Gate) SetUnsaved(realPaths []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unsaved = realPaths
}
