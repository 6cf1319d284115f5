package gate

import (
	"cmp"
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

// noteSession adds a session to the window's, and returns the window's mode.
func (g *Gate) noteSession(key string) windowMode {
	if g.window == nil {
		return windowMode{}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.keepRecent(key, g.now())
	return g.mode
}

// keepRecent needs g.mu.
func (g *Gate) keepRecent(key string, seen time.Time) {
	if g.recent == nil {
		g.recent = map[string]time.Time{}
	}
	if seen.After(g.recent[key]) {
		g.recent[key] = seen
	}
	if len(g.recent) > maxListed {
		delete(g.recent, slices.MinFunc(slices.Collect(maps.Keys(g.recent)), g.bySeen))
	}
}

func (g *Gate) bySeen(a, b string) int { return g.recent[a].Compare(g.recent[b]) }

// recentKeys lists the window's sessions, newest first, with those that began
// in its roots before it opened.
func (g *Gate) recentKeys() []string {
	g.recalled.Do(func() {
		entries, _ := g.sessions.List(time.Now().Add(-listedFor))
		for _, e := range entries {
			if g.holds(e.Origin) {
				g.mu.Lock()
				g.keepRecent(e.Key, e.LastSeen)
				g.mu.Unlock()
			}
		}
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.SortedFunc(maps.Keys(g.recent), func(a, b string) int { return g.bySeen(b, a) })
}

// holds reports whether dir is in the window. Without one, every directory is.
func (g *Gate) holds(dir string) bool {
	if g.window == nil {
		return true
	}
	real, err := filepath.EvalSymlinks(dir)
	_, ok := g.window.ws.At(dir).Holder(real)
	return ok && err == nil
}

// selected returns the session with a name, or with none the live sessions:
// the window's, or else all of the last day.
func (g *Gate) selected(name string) (entries []state.SessionEntry, err error) {
	if name != "" {
		entry, err := g.sessions.Find(name)
		if err != nil {
			return nil, err
		}
		return []state.SessionEntry{entry}, nil
	}
	entries, err = g.begun()
	return slices.DeleteFunc(entries, func(e state.SessionEntry) bool { return e.Ended }), err
}

// begun returns the window's sessions, or else all of the last day, ended or not.
func (g *Gate) begun() (entries []state.SessionEntry, err error) {
	if g.window == nil {
		entries, err = g.sessions.List(time.Now().Add(-listedFor))
	} else {
		for _, key := range g.recentKeys() {
			entries = append(entries, g.sessions.Entry(key))
		}
	}
	return slices.DeleteFunc(entries, func(e state.SessionEntry) bool { return e.Started == 0 }), err
}

// checkout is the worktree, or other folder, in which a session began.
func checkout(s *state.Session) string { return cmp.Or(s.Top, s.Root) }

// about returns a visit through which the user acts on a session.
func (g *Gate) about(e *state.SessionEntry) *visit {
	v := &visit{Caller: Caller{Agent: e.Agent, Session: e.ID, Cwd: e.Origin}, gate: g, key: e.Key, state: e.Session}
	if s, err := g.scope(checkout(&e.Session)); err == nil {
		v.scope, v.view = s, s.ws.At(e.Origin)
	}
	return v
}

func sessionLabel(e *state.SessionEntry) string {
	return display.Visible(fmt.Sprintf("%s in %s (%s)", agentName(e.Agent), filepath.Base(checkout(&e.Session)), e.Key[:8]))
}

// Sessions lists the live sessions, newest first: the window's, or else all.
func (g *Gate) Sessions() ([]wire.Session, error) {
	entries, err := g.selected("")
	list := []wire.Session{}
	for _, e := range entries {
		list = append(list, g.describe(&e))
	}
	return list, err
}

func (g *Gate) describe(e *state.SessionEntry) wire.Session {
	active, _ := without(e.Grants, func(grant *state.Grant) bool { return !grant.Active() })
	mode := display.Visible(g.about(e).mode())
	detail := mode
	if e.Planning {
		detail += ", held to plan by the agent's own mode"
	}
	detail += ", " + display.Count(len(active), "grant")
	if len(e.Directories) > 0 {
		detail += ", " + display.Count(len(e.Directories), "extra folder")
	}
	if e.Parent != "" {
		detail += ", sub-agent of " + e.Parent[:min(8, len(e.Parent))]
	}
	return wire.Session{
		ID: e.Key, Label: sessionLabel(e), Detail: detail, Agent: display.Visible(e.Agent),
		Mode: mode, Grants: len(active), LastSeen: e.LastSeen,
	}
}

// SessionsIn lists the live sessions that began in the checkout that holds dir,
// or else those that made it or moved to it: newest first, and without
// sub-agents. With none, the error is ErrNoSession.
func (g *Gate) SessionsIn(dir string) (list []wire.Session, err error) {
	entries, err := g.selected("")
	if err != nil {
		return nil, err
	}
	here, err := g.viewAt(dir)
	if err != nil {
		return nil, err
	}
	var arrived []wire.Session
	for _, e := range entries {
		switch {
		case e.Parent != "":
		case checkout(&e.Session) == here.Top:
			list = append(list, g.describe(&e))
		case slices.Contains(e.Worktrees, here.Top):
			arrived = append(arrived, g.describe(&e))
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
func (g *Gate) Current(name, dir string) (wire.Session, error) {
	if name != "" {
		e, err := g.sessions.Find(name)
		if err != nil {
			return wire.Session{}, err
		}
		return g.describe(&e), nil
	}
	list, err := g.SessionsIn(dir)
	if err != nil {
		return wire.Session{}, err
	}
	return list[0], nil
}
