package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// visit is one message of an agent, with its session and its place.
type visit struct {
	Caller
	*scope
	gate  *Gate
	key   string
	state state.Session
	// unreadable is set when the session's state, which may restrict it, is unknown.
	unreadable error
	view       *workspace.View
	cleaner    *redact.Redactor
	// unlisted says why cleaner may not know every secret file. What it cleaned
	// may then be shown to the user, but not stored or sent elsewhere.
	unlisted error
	warnings []string
}

// Home returns the directory by which the window of the caller's session is
// found: where the session began, or the caller's directory for a new one.
func Home(dirs file.Dirs, caller *Caller) string {
	for _, id := range [...]string{caller.Session, caller.Parent} {
		if id == "" {
			continue
		}
		if state, err := state.OpenSessions(dirs).Load(state.SessionKey(caller.Agent, id)); err == nil && state.Origin != "" {
			return state.Origin
		}
	}
	return caller.Cwd
}

// locate finds the caller's session and place, and changes nothing.
func (g *Gate) locate(caller Caller) (*visit, error) {
	v := &visit{Caller: caller, gate: g}
	if v.Cwd == "" && g.window != nil {
		v.Cwd = g.window.ws.At("").Top
	}
	if !filepath.IsAbs(v.Cwd) {
		return v, errors.New("the working directory is not an absolute path")
	}
	id := v.Session
	if id == "" {
		here, err := g.viewAt(v.Cwd)
		if err != nil {
			return v, err
		}
		id = "\x00" + here.Root
	}
	v.key = state.SessionKey(v.Agent, id)
	s := &v.state
	*s, v.unreadable = g.sessions.Load(v.key)
	if s.Root == "" && v.Parent != "" {
		parent, _ := g.sessions.Load(state.SessionKey(v.Agent, v.Parent))
		s.Root, s.Top, s.Origin = parent.Root, parent.Top, parent.Origin
	}
	if s.Root == "" {
		here, err := g.viewAt(v.Cwd)
		if err != nil {
			return v, err
		}
		s.Root, s.Top, s.Origin = here.Root, here.Top, v.Cwd
	}
	var err error
	v.scope, err = g.scope(cmp.Or(s.Top, s.Root))
	if err == nil {
		v.view = v.ws.At(v.Cwd)
	}
	return v, err
}

// viewAt returns what applies in dir, whatever the session.
func (g *Gate) viewAt(dir string) (*workspace.View, error) {
	s, err := g.scope("")
	if err != nil {
		return nil, err
	}
	return s.ws.At(dir), nil
}

// enter is locate for a message that counts: it begins the session or brings it up to date.
func (g *Gate) enter(caller Caller, thorough bool) (*visit, error) {
	v, err := g.locate(caller)
	if err != nil {
		return v, err
	}
	// Looking a process up is slow. The event with which an agent resumes a
	// session always does it, in case its id is that of the last one.
	if v.Process.PID == v.state.Process.PID && !thorough {
		v.Process = v.state.Process
	} else {
		v.Process = state.AgentBehind(v.Process)
		if v.Process != v.state.Process {
			_ = state.MarkAgent(g.opts.Dirs, v.Process) // fails only where saving the session fails too
		}
	}
	mode := g.noteSession(v.key)
	if probe := v.state; v.absorb(&probe, mode) {
		_ = v.update(func(s *state.Session) { v.absorb(s, mode) })
	}
	return v, nil
}

// absorb puts what the caller says of itself into s, and reports whether that changed s.
func (v *visit) absorb(s *state.Session, mode windowMode) (changed bool) {
	if s.Started == 0 {
		s.Agent, s.ID = v.Agent, v.Session
		s.Started, changed = v.gate.now().Unix(), true
	}
	if s.Parent == "" && v.Parent != "" && v.Parent != v.Session {
		s.Parent, changed = state.SessionKey(v.Agent, v.Parent), true
	}
	if v.Process != s.Process && v.Process != (state.Process{}) {
		s.Process, changed = v.Process, true
	}
	if v.Mode != "" && v.SubAgent == "" && s.Planning != v.planning() {
		s.Planning, changed = v.planning(), true
	}
	if mode.set > s.ModeSet {
		s.Mode, s.ModeSet, changed = mode.name, mode.set, true
	}
	if s.Ended {
		// The user may resume it in another checkout.
		s.Ended, s.Moving, changed = false, true, true
	}
	return changed
}

func (c *Caller) planning() bool { return strings.EqualFold(c.Mode, "plan") }

// update changes the session on disk. If that fails, the change still holds
// for the rest of this visit.
func (v *visit) update(change func(*state.Session)) error {
	err, applied := v.unreadable, false
	if err == nil {
		err = v.gate.sessions.Update(v.key, func(s *state.Session) error {
			if s.Started == 0 {
				*s = v.state
			}
			change(s)
			v.state, applied = *s, true
			return nil
		})
	}
	if !applied {
		change(&v.state)
	}
	return err
}

// refresh reads the session and the settings again.
func (v *visit) refresh() {
	state, err := v.gate.sessions.Load(v.key)
	v.unreadable = err
	if state.Started != 0 {
		v.state = state
	}
	v.view, v.cleaner = v.ws.At(v.Cwd), nil
}

// turn names the user's current turn.
func (v *visit) turn() string { return cmp.Or(v.Turn, "#"+strconv.FormatInt(v.state.Prompts, 10)) }

// How long to look for secret files: beside a judgment, and within choreTime.
const (
	briefSearch = time.Second
	fullSearch  = 8 * time.Second
)

// findSecrets makes the visit's redactor, and notes whether it knows every secret file.
func (v *visit) findSecrets(known bool, limit time.Duration) {
	search := policy.SecretSearch{Directories: v.state.Directories, Known: known, Deadline: time.Now().Add(limit)}
	v.cleaner, v.unlisted = v.engine.Redactor(v.view, search)
}

// redactor knows the secrets of the visit's place, unless v.unlisted is then set.
func (v *visit) redactor() *redact.Redactor {
	if v.cleaner == nil && v.view != nil {
		v.findSecrets(false, briefSearch)
		if v.unlisted != nil {
			v.findSecrets(true, briefSearch/10)
		}
	}
	return v.cleaner
}

// expectNothingNew settles, unless a fuller look was already taken, for the
// secrets known so far. That is enough for a call that runs without a prompt.
func (v *visit) expectNothingNew() {
	if v.cleaner == nil && v.view != nil {
		v.findSecrets(true, briefSearch)
	}
}

// clean redacts text that leaves the gate, for a person, a record or an agent.
func (v *visit) clean(text string) string {
	return strings.ToValidUTF8(v.redactor().String(text), "\uFFFD")
}

func (v *visit) warn(format string, args ...any) {
	message := v.clean(fmt.Sprintf(format, args...))
	if warn := v.gate.opts.Warn; warn != nil {
		warn(message)
	} else {
		v.warnings = append(v.warnings, message)
	}
}
