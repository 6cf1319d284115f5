// Package control is what the user does: modes, grants, rules, status and the
// log. It also hands the gate each Session, and is the one writer of settings.
package control

import (
	"sync"
	"time"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// Options say where a Control keeps its state and whom it tells of changes.
type Options struct {
	Dirs file.Dirs
	// Workspace holds an editor's roots. With none, each session is judged in
	// the root of its first call.
	Workspace *workspace.Workspace
	// AllProjects marks a window whose Workspace has no roots. It has only the
	// sessions that call it, and judges each in the root of its first call.
	AllProjects bool
	// EditorRoots are the folders that the calling agent's own editor has open.
	// Without a Workspace they are roots beside a session's own, each with its own trust.
	EditorRoots []string
	// Engine, when set, is the one that the caller also uses for Workspace.
	Engine *policy.Engine
	// OwnsGrants makes the grants that are given here end with this process.
	OwnsGrants bool
	// Changed is called when sessions, grants, rules or the log have changed.
	// It must return at once.
	Changed func()
	// HistoryChanged is called when the calls that can be undone have changed. It must return at once.
	HistoryChanged func()
	// Warn tells the user of a fault. Without it, each Session collects its warnings.
	Warn func(message string)
	// Now reads the wall clock; nil means the system's.
	Now func() time.Time
}

// Control acts on the sessions of one window, or without one on all of them.
// It is safe for concurrent use, also by many processes.
type Control struct {
	Dirs  file.Dirs
	Store state.Sessions

	opts   Options
	window *Project // nil without a Workspace
	self   func() state.Process
	opened time.Time

	mu        sync.Mutex
	projects  map[string]*Project // by pinned root
	reloaded  chan struct{}       // closed when a verdict may have changed
	mode      WindowMode
	recent    map[string]time.Time // the window's sessions, and when each last called
	recalled  sync.Once            // fills recent from the disk
	logWarned bool
}

// New returns a Control and reads nothing yet.
func New(opts Options) *Control {
	c := &Control{Dirs: opts.Dirs, Store: state.OpenSessions(opts.Dirs), opts: opts, self: sync.OnceValue(state.OwnProcess)}
	if opts.Workspace != nil {
		c.window = newProject(opts.Workspace, opts.Engine)
		c.opened = c.Now()
	}
	return c
}

// Now is the wall clock without its monotonic reading, which stands still while a machine sleeps.
func (c *Control) Now() time.Time {
	if c.opts.Now != nil {
		return c.opts.Now().Round(0)
	}
	return time.Now().Round(0)
}

// Process identifies this process.
func (c *Control) Process() state.Process { return c.self() }

// Changed reports that sessions, grants, rules or the log have changed.
func (c *Control) Changed() {
	if c.opts.Changed != nil {
		c.opts.Changed()
	}
}

// Reloaded has every pending approval decided again. Call it after settings
// or trust have changed.
func (c *Control) Reloaded() {
	c.mu.Lock()
	for _, project := range c.projects {
		project.Workspace.Invalidate()
	}
	if c.reloaded != nil {
		close(c.reloaded)
		c.reloaded = nil
	}
	c.mu.Unlock()
	c.Changed()
}

// NextReload returns a channel that the next Reloaded closes.
func (c *Control) NextReload() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reloaded == nil {
		c.reloaded = make(chan struct{})
	}
	return c.reloaded
}
