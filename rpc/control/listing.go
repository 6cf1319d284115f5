package control

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// ErrNoSession means that no agent is at work in a project.
var ErrNoSession = errors.New("no agent has a session open")

// A session is listed for a day after its last call; a window lists maxListed.
const (
	listedFor = 24 * time.Hour
	maxListed = 200
)

// NoteSession adds a session to the window's, and returns the window's mode.
func (c *Control) NoteSession(key string) WindowMode {
	if c.window == nil {
		return WindowMode{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keepRecent(key, c.Now())
	return c.mode
}

// keepRecent needs c.mu.
func (c *Control) keepRecent(key string, seen time.Time) {
	if c.recent == nil {
		c.recent = map[string]time.Time{}
	}
	if seen.After(c.recent[key]) {
		c.recent[key] = seen
	}
	if len(c.recent) > maxListed {
		delete(c.recent, slices.MinFunc(slices.Collect(maps.Keys(c.recent)), c.bySeen))
	}
}

func (c *Control) bySeen(a, b string) int { return c.recent[a].Compare(c.recent[b]) }

// recentKeys lists the window's sessions, newest first, with those that began
// in its roots before it opened.
func (c *Control) recentKeys() []string {
	c.recalled.Do(func() {
		entries, _ := c.Store.List(time.Now().Add(-listedFor))
		for _, e := range entries {
			if c.holds(e.Origin) {
				c.mu.Lock()
				c.keepRecent(e.Key, e.LastSeen)
				c.mu.Unlock()
			}
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Keys(c.recent), func(a, b string) int { return c.bySeen(b, a) })
}

// holds reports whether dir is in the window. Without one, every directory is.
func (c *Control) holds(dir string) bool {
	if c.window == nil {
		return true
	}
	if c.opts.AllProjects {
		return false
	}
	real, err := filepath.EvalSymlinks(dir)
	_, ok := c.window.Workspace.At(dir).Holder(real)
	return ok && err == nil
}

// selected returns the session with a name, or with none the live sessions:
// the window's, or else all of the last day.
func (c *Control) selected(name string) (entries []state.SessionEntry, err error) {
	if name != "" {
		entry, err := c.Store.Find(name)
		if err != nil {
			return nil, err
		}
		return []state.SessionEntry{entry}, nil
	}
	entries, err = c.begun()
	return slices.DeleteFunc(entries, func(e state.SessionEntry) bool { return e.Ended }), err
}

// begun returns the window's sessions, or else all of the last day, ended or not.
func (c *Control) begun() (entries []state.SessionEntry, err error) {
	if c.window == nil {
		entries, err = c.Store.List(time.Now().Add(-listedFor))
	} else {
		for _, key := range c.recentKeys() {
			entries = append(entries, c.Store.Entry(key))
		}
	}
	return slices.DeleteFunc(entries, func(e state.SessionEntry) bool { return e.Started == 0 }), err
}

// Sessions lists the live sessions, newest first: the window's, or else all.
func (c *Control) Sessions() ([]wire.Session, error) {
	entries, err := c.selected("")
	list := []wire.Session{}
	for _, e := range entries {
		list = append(list, c.describe(&e))
	}
	return list, err
}

func (c *Control) describe(e *state.SessionEntry) wire.Session {
	active, _ := without(e.Grants, func(grant *state.Grant) bool { return !grant.Active() })
	mode := display.Visible(c.stored(e).mode())
	detail := mode
	if e.Planning {
		detail += ", held to plan by the agent's own mode"
	}
	detail += ", " + display.Count(len(active), "grant")
	if len(e.Directories) > 0 {
		detail += ", " + display.Count(len(e.Directories), "extra folder")
	}
	if e.Parent != "" {
		detail += ", sub-agent of " + shortKey(e.Parent)
	}
	return wire.Session{
		ID: e.Key, Label: c.sessionLabel(e), Detail: detail, Agent: display.Visible(e.Agent),
		Mode: mode, Grants: len(active), LastSeen: e.LastSeen,
	}
}

// SessionsIn lists the live sessions that began in the checkout that holds dir,
// or else those that made it or moved to it: newest first, and without
// sub-agents. With none, the error is ErrNoSession.
func (c *Control) SessionsIn(dir string) (list []wire.Session, err error) {
	entries, err := c.selected("")
	if err != nil {
		return nil, err
	}
	here, err := c.viewAt(dir)
	if err != nil {
		return nil, err
	}
	var arrived []wire.Session
	for _, e := range entries {
		switch {
		case e.Parent != "":
		case checkout(&e.Session) == here.Top:
			list = append(list, c.describe(&e))
		case slices.Contains(e.Worktrees, here.Top):
			arrived = append(arrived, c.describe(&e))
		}
	}
	if len(list) == 0 {
		list = arrived
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%w in %s", ErrNoSession, here.Top)
	}
	return list, nil
}

// Current returns the session with a name, or with none the one that called
// last in the checkout that holds dir.
func (c *Control) Current(name, dir string) (wire.Session, error) {
	if name != "" {
		e, err := c.Store.Find(name)
		if err != nil {
			return wire.Session{}, err
		}
		return c.describe(&e), nil
	}
	list, err := c.SessionsIn(dir)
	if err != nil {
		return wire.Session{}, err
	}
	return list[0], nil
}
