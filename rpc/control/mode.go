package control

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

// WindowMode is the mode for a window's sessions, present and future.
type WindowMode struct {
	Name string `json:"name"`
	Set  int64  `json:"set"` // Unix nanoseconds; a session's later choice wins
}

// WindowMode returns the mode that the user chose for the window, if any.
func (c *Control) WindowMode() WindowMode {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.mode
}

// mode is the mode or profile that the session's next call is in, after the settings' caps.
func (s *Session) mode() string {
	chosen := s.State.Mode
	if window := s.control.WindowMode(); window.Set > s.State.ModeSet {
		chosen = window.Name
	}
	if s.View == nil {
		return policy.Strictest(chosen)
	}
	return policy.Strictest(cmp.Or(chosen, s.View.Settings.DefaultPermission), s.View.Settings.Caps...)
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
func (c *Control) SetMode(name, mode string, confirmed bool) (wire.Outcome, error) {
	entries, err := c.selected(name)
	if err != nil {
		return wire.Outcome{}, err
	}
	snapshot, target := settings.Default(), "this window"
	if name != "" {
		if session := c.stored(&entries[0]); session.View != nil {
			snapshot = session.View.Settings
		}
		target = c.sessionLabel(&entries[0])
	} else if c.window != nil {
		snapshot = c.window.Workspace.At("").Settings
	} else {
		return wire.Outcome{}, ErrNoSession
	}
	chosen := WindowMode{Set: c.Now().UnixNano()}
	if mode != defaultMode {
		chosen.Name, err = resolveMode(mode, snapshot)
		if err != nil {
			return wire.Outcome{}, err
		}
	}
	if chosen.Name == "full" && !confirmed {
		return wire.Outcome{Confirm: fullWarning}, nil
	}
	defer c.Reloaded()
	if name == "" {
		c.mu.Lock()
		chosen.Set = max(chosen.Set, c.mode.Set+1)
		c.mode = chosen
		c.mu.Unlock()
	}
	for _, e := range entries {
		// A session that may never come back to this window is not widened by it.
		if name == "" && (chosen.Name == "full" || strings.HasPrefix(chosen.Name, "auto")) && !c.called(e.Key) {
			continue
		}
		if failed := c.Store.Commit(e.Key, func(s *state.Session) error {
			s.Mode, s.ModeSet = chosen.Name, max(chosen.Set, s.ModeSet+1, c.WindowMode().Set)
			return nil
		}); failed != nil {
			err = failed
			continue
		}
		session := c.stored(&e)
		session.Log(state.Record{Event: state.EventModeSet, By: ByUser, Mode: cmp.Or(chosen.Name, defaultMode)})
	}
	message := fmt.Sprintf("The mode of %s is now %s.", target, display.Visible(cmp.Or(chosen.Name, snapshot.DefaultPermission)))
	if len(snapshot.Caps) > 0 {
		message += " Settings allow no more than " + display.Visible(strings.Join(snapshot.Caps, " and ")) + "."
	}
	return wire.Outcome{Message: message}, err
}

// called reports whether a session has called since the window opened.
func (c *Control) called(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.recent[key].Before(c.opened)
}

// SaveMode makes a mode the user's defaultPermission, as seen from dir. It is
// confirmed as SetMode is.
func (c *Control) SaveMode(dir, mode string, confirmed bool) (wire.Outcome, error) {
	session, err := c.place(dir)
	if err != nil {
		return wire.Outcome{}, err
	}
	mode, err = resolveMode(mode, session.View.Settings)
	if err != nil {
		return wire.Outcome{}, err
	} else if mode == "full" && !confirmed {
		return wire.Outcome{Confirm: fullWarning}, nil
	}
	record := state.Record{Event: state.EventModeSet, Mode: mode, Reason: "It is now the default."}
	if err := session.writeSettings(settings.Set([]string{"defaultPermission"}, mode), record); err != nil {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: "The default mode is now " + display.Visible(mode) + "."}, nil
}
