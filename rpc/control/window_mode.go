package control

import (
	"path/filepath"
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// keepLooseMode is how long after it was chosen a mode that is looser than the
// settings' still returns with its window.
const keepLooseMode = 12 * time.Hour

// storedModes holds the last mode chosen in a window, by each of its real roots.
type storedModes struct {
	Roots map[string]WindowMode `json:"roots"`
}

func (c *Control) modeStore() state.Versioned[storedModes] {
	return state.Versioned[storedModes]{Path: filepath.Join(c.Dirs.State, "window-modes.json"), Version: 1}
}

// KeepWindowMode stores the window's mode for the next window on these roots.
func (c *Control) KeepWindowMode(roots []string) error {
	mode := c.WindowMode()
	return c.modeStore().Update(func(stored *storedModes) error {
		if stored.Roots == nil {
			stored.Roots = map[string]WindowMode{}
		}
		for _, root := range roots {
			if mode.Name == "" {
				delete(stored.Roots, root)
			} else {
				stored.Roots[root] = mode
			}
		}
		return nil
	})
}

// RestoreWindowMode gives a new window the strictest mode that was kept for one of
// its roots. A mode looser than the settings' must be recent, and kept for them all.
func (c *Control) RestoreWindowMode(roots []string) error {
	stored, err := c.modeStore().Load()
	var strictest WindowMode
	everywhere := true
	for _, root := range roots {
		kept := stored.Roots[root]
		if kept.Name == "" {
			everywhere = false
		} else if strictest.Name == "" || looser(strictest.Name, kept.Name) {
			strictest = kept
		}
	}
	recent := c.Now().Sub(time.Unix(0, strictest.Set)) < keepLooseMode
	for _, root := range roots {
		snapshot := c.window.Workspace.At(root).Settings
		// A profile may allow anything.
		_, builtIn := policy.ParseMode(strictest.Name)
		widens := !builtIn || looser(strictest.Name, snapshot.DefaultPermission)
		if !policy.KnownMode(snapshot, strictest.Name) || widens && (!everywhere || !recent) {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mode = strictest
	return err
}

// looser reports whether mode a lets more run than mode b.
func looser(a, b string) bool { return policy.Strictest(a, b) != policy.Strictest(a) }

// Modes are the modes in force in a window, ready for display.
type Modes struct {
	// Window is the one that new sessions get, and Loosest that or a live session's.
	Window, Loosest string
	// Text names Loosest, and says where another mode applies.
	Text string
}

// Modes says which modes are in force in the window.
func (c *Control) Modes() Modes {
	fresh := &Session{control: c, View: c.window.Workspace.At("")}
	m := Modes{Window: fresh.mode(), Loosest: fresh.mode()}
	var others []string
	live, _ := c.selected("") // a window's own list has no error
	for _, e := range live {
		if mode := c.stored(&e).mode(); e.Parent == "" && mode != m.Window {
			others = append(others, mode)
			if looser(mode, m.Loosest) {
				m.Loosest = mode
			}
		}
	}
	switch {
	case m.Loosest != m.Window:
		m.Text = m.Loosest + " (new sessions: " + m.Window + ")"
	case len(others) == 0:
		m.Text = m.Window
	case len(slices.Compact(slices.Clone(others))) == 1:
		m.Text = m.Window + " (" + display.Count(len(others), "session") + " in " + others[0] + ")"
	default:
		m.Text = m.Window + " (" + display.Count(len(others), "session") + " in other modes)"
	}
	return Modes{display.Visible(m.Window), display.Visible(m.Loosest), display.Visible(m.Text)}
}
