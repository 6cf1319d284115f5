package gate

import (
	"cmp"
	"fmt"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// defaultMode is the name that makes a session follow the settings again.
const defaultMode = "default"

// fullWarning is the question that switching to full needs a yes to.
const fullWarning = "In full mode, agents delete files, use the network and leave the project without asking. Switch to full?"

// windowMode is the mode for a window's sessions, present and future.
type windowMode struct {
	name string
	set  int64 // Unix nanoseconds; a session's later choice wins
}

func (g *Gate) windowMode() windowMode {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mode
}

// mode is the mode or profile that the session is in, after the settings' caps.
func (v *visit) mode() string {
	if v.view == nil {
		return policy.Strictest(v.state.Mode)
	}
	return policy.Strictest(cmp.Or(v.state.Mode, v.view.Settings.DefaultPermission), v.view.Settings.Caps...)
}

// Mode is the mode of the window's most recent session, or the one that a new session gets.
func (g *Gate) Mode() string {
	if g.window == nil {
		return ""
	}
	v := &visit{view: g.window.ws.At("")}
	window := g.windowMode()
	v.state.Mode = window.name
	for _, key := range g.recentKeys() {
		if e := g.sessions.Entry(key); !e.Ended && e.Started != 0 && e.Parent == "" {
			if e.ModeSet >= window.set {
				v = g.about(&e)
			}
			break
		}
	}
	return display.Visible(v.mode())
}

// resolveMode returns the canonical name of a mode, or of a profile in the settings.
func resolveMode(name string, snapshot *settings.Snapshot) (string, error) {
	if canonical, ok := policy.ParseMode(name); ok {
		return canonical, nil
	}
	if policy.KnownMode(snapshot, name) {
		return name, nil
	}
	return "", fmt.Errorf("there is no mode or profile %q; the modes are %s", name, strings.Join(policy.Names(policy.Modes()), ", "))
}

// SetMode switches the session with a name, or with none the window and all
// its sessions. Until confirmed, a switch to full only returns the question.
func (g *Gate) SetMode(name, mode string, confirmed bool) (wire.Outcome, error) {
	entries, err := g.selected(name)
	if err != nil {
		return wire.Outcome{}, err
	}
	snapshot, target := settings.Default(), "this window"
	if name != "" {
		if v := g.about(&entries[0]); v.view != nil {
			snapshot = v.view.Settings
		}
		target = sessionLabel(&entries[0])
	} else if g.window != nil {
		snapshot = g.window.ws.At("").Settings
	} else {
		return wire.Outcome{}, ErrNoSession
	}
	chosen := windowMode{set: g.now().UnixNano()}
	if mode != defaultMode {
		chosen.name, err = resolveMode(mode, snapshot)
		if err != nil {
			return wire.Outcome{}, err
		}
	}
	if chosen.name == "full" && !confirmed {
		return wire.Outcome{Confirm: fullWarning}, nil
	}
	defer g.Reloaded()
	if name == "" {
		g.mu.Lock()
		chosen.set = max(chosen.set, g.mode.set+1)
		g.mode = chosen
		g.mu.Unlock()
	}
	for _, e := range entries {
		// A session that may never come back to this window is not widened by it.
		if name == "" && (chosen.name == "full" || strings.HasPrefix(chosen.name, "auto")) && !g.called(e.Key) {
			continue
		}
		if failed := g.sessions.Commit(e.Key, func(s *state.Session) error {
			s.Mode, s.ModeSet = chosen.name, max(chosen.set, s.ModeSet+1, g.windowMode().set)
			return nil
		}); failed != nil {
			err = failed
			continue
		}
		v := g.about(&e)
		v.log(state.Record{Event: state.EventModeSet, By: byUser, Mode: v.clean(cmp.Or(chosen.name, defaultMode))})
	}
	message := fmt.Sprintf("The mode of %s is now %s.", target, display.Visible(cmp.Or(chosen.name, snapshot.DefaultPermission)))
	if len(snapshot.Caps) > 0 {
		message += " Settings allow no more than " + display.Visible(strings.Join(snapshot.Caps, " and ")) + "."
	}
	return wire.Outcome{Message: message}, err
}

// called reports whether a session has called since the window opened.
func (g *Gate) called(key string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.recent[key].Before(g.opened)
}

// SaveMode makes a mode the user's defaultPermission, as seen from dir. It is
// confirmed as SetMode is.
func (g *Gate) SaveMode(dir, mode string, confirmed bool) (wire.Outcome, error) {
	places, err := g.places(dir)
	if err != nil {
		return wire.Outcome{}, err
	}
	v := places[0]
	mode, err = resolveMode(mode, v.view.Settings)
	if err != nil {
		return wire.Outcome{}, err
	} else if mode == "full" && !confirmed {
		return wire.Outcome{Confirm: fullWarning}, nil
	}
	if err := v.saveSetting(settings.Set([]string{"defaultPermission"}, mode)); err != nil {
		return wire.Outcome{}, err
	}
	v.log(state.Record{Event: state.EventModeSet, By: byUser, Mode: v.clean(mode), Reason: "It is now the default."})
	return wire.Outcome{Message: "The default mode is now " + display.Visible(mode) + "."}, nil
}
