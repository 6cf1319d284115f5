package control

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"gatepost/workspace"
	"gatepost/workspace/state"
)

// Session is an agent's session in its place, for the length of one message or
// one act of the user's. It is not safe for concurrent use.
type Session struct {
	*Project // nil, as View is, if the session's place cannot be opened
	View     *workspace.View
	Key      string
	State    state.Session
	// Unreadable is set when State, which may restrict the session, is unknown.
	Unreadable error
	// Warnings are for the user, and are collected if Options.Warn is nil.
	Warnings []string

	control *Control
	address Address
	secrets secrets
}

// Address is how an agent's message names its session.
type Address struct {
	Agent string
	// ID is the agent's own; empty means one session for each agent and root.
	ID     string
	Parent string // the ID of the session that started it
	Cwd    string // absolute; empty means the window's first root
}

// Open finds a session and its place, and changes nothing. A session that has
// not begun takes its parent's place, or else Cwd's. Even with an error, the
// Session can log.
func (c *Control) Open(address Address) (*Session, error) {
	if address.Cwd == "" && c.window != nil {
		address.Cwd = c.window.Workspace.At("").Top
	}
	s := &Session{control: c, address: address}
	if !filepath.IsAbs(address.Cwd) {
		return s, errors.New("the working directory is not an absolute path")
	}
	id := address.ID
	if id == "" {
		here, err := c.viewAt(address.Cwd)
		if err != nil {
			return s, err
		}
		id = "\x00" + here.Root
	}
	s.Key = state.SessionKey(address.Agent, id)
	s.State, s.Unreadable = c.Store.Load(s.Key)
	if s.State.Root == "" && address.Parent != "" {
		parent, _ := c.Store.Load(state.SessionKey(address.Agent, address.Parent))
		s.State.Root, s.State.Top, s.State.Origin = parent.Root, parent.Top, parent.Origin
	}
	if s.State.Root == "" {
		here, err := c.viewAt(address.Cwd)
		if err != nil {
			return s, err
		}
		s.State.Root, s.State.Top, s.State.Origin = here.Root, here.Top, address.Cwd
	}
	return s, s.enterProject()
}

// stored returns the Session of an entry of the store, where it began.
func (c *Control) stored(e *state.SessionEntry) *Session {
	s := &Session{control: c, address: Address{Agent: e.Agent, ID: e.ID, Cwd: e.Origin}, Key: e.Key, State: e.Session}
	_ = s.enterProject() // the user can still act on a session whose place is gone
	return s
}

func (s *Session) enterProject() error {
	project, err := s.control.project(checkout(&s.State))
	if err != nil {
		return err
	}
	s.Project, s.View = project, project.Workspace.At(s.address.Cwd)
	return nil
}

// checkout is the worktree, or other folder, in which a session began.
func checkout(s *state.Session) string { return cmp.Or(s.Top, s.Root) }

// Cwd is the directory of the message that opened the session.
func (s *Session) Cwd() string { return s.address.Cwd }

// Update changes the session on disk. If that fails, the change still holds in s.State.
func (s *Session) Update(change func(*state.Session)) error {
	if s.Unreadable != nil {
		change(&s.State)
		return s.Unreadable
	}
	applied := false
	err := s.control.Store.Update(s.Key, func(stored *state.Session) error {
		if stored.Started == 0 {
			*stored = s.State
		}
		change(stored)
		s.State, applied = *stored, true
		return nil
	})
	if !applied {
		change(&s.State)
	}
	return err
}

// Refresh reads the session, its settings and its secrets again.
func (s *Session) Refresh() {
	stored, err := s.control.Store.Load(s.Key)
	s.Unreadable = err
	if stored.Started != 0 {
		s.State = stored
	}
	s.View = s.Workspace.At(s.address.Cwd)
	s.secrets = secrets{}
}

// Warn tells the user of a fault.
func (s *Session) Warn(format string, args ...any) {
	message := s.Redact(fmt.Sprintf(format, args...))
	if warn := s.control.opts.Warn; warn != nil {
		warn(message)
	} else {
		s.Warnings = append(s.Warnings, message)
	}
}
