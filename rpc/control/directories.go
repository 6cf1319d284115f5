package control

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// Directories lists the extra directories of the Current session, and of the settings.
func (c *Control) Directories(name, dir string) (items []wire.Item, err error) {
	add := func(group string, dirs []string) {
		for _, dir := range dirs {
			items = append(items, wire.Item{Label: display.Visible(dir), Group: group})
		}
	}
	if current, err := c.Current(name, dir); err == nil {
		add(current.Label, c.Store.Entry(current.ID).Directories)
	} else if !errors.Is(err, ErrNoSession) {
		return nil, err
	}
	view, err := c.viewAt(dir)
	if err == nil {
		add("Every session (additionalDirectories)", view.Settings.AdditionalDirectories)
	}
	return items, err
}

// SaveDirectory adds path to the user's additionalDirectories, as seen from dir.
func (c *Control) SaveDirectory(dir, path string) (wire.Outcome, error) {
	real, err := settings.ExtraDirectory(c.Dirs, "", path)
	if err != nil {
		return wire.Outcome{}, err
	}
	session, err := c.place(dir)
	if err != nil {
		return wire.Outcome{}, err
	}
	if saved := session.View.Settings.AdditionalDirectories; len(saved) >= settings.MaxDirectories && !slices.Contains(saved, real) {
		return wire.Outcome{}, fmt.Errorf("additionalDirectories holds %d directories at most", settings.MaxDirectories)
	}
	record := state.Record{Event: state.EventDirectory, Subject: real, Reason: "It is now part of every session."}
	if err := session.writeSettings(settings.Append([]string{"additionalDirectories"}, real), record); err != nil {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: display.Visible(real) + " is now part of every session." + ifMissing(real)}, nil
}

// SetDirectory adds a directory to a session's extra ones, or removes it.
func (c *Control) SetDirectory(name, path string, add bool) (wire.Outcome, error) {
	e, err := c.Store.Find(name)
	if err != nil {
		return wire.Outcome{}, err
	}
	real, err := settings.ExtraDirectory(c.Dirs, "", path)
	if err != nil && add {
		return wire.Outcome{}, err
	} else if err != nil {
		real = path // one that is gone can still be removed
	}
	if err := c.Store.Commit(e.Key, func(s *state.Session) error {
		others := slices.DeleteFunc(slices.Clone(s.Directories), func(dir string) bool { return dir == real })
		switch {
		case add && len(others) >= settings.MaxDirectories:
			return fmt.Errorf("a session has %d extra directories at most", settings.MaxDirectories)
		case add:
			others = append(others, real)
		case len(others) == len(s.Directories):
			return fmt.Errorf("%s is no extra directory of that session", real)
		}
		s.Directories = others
		return nil
	}); err != nil {
		return wire.Outcome{}, err
	}
	change, note := "is no longer part of", ""
	if add {
		change, note = "is now part of", ifMissing(real)
	}
	session := c.stored(&e)
	session.Log(state.Record{Event: state.EventDirectory, By: ByUser, Subject: real, Reason: "It " + change + " the session."})
	c.Reloaded()
	return wire.Outcome{Message: display.Visible(real) + " " + change + " " + c.sessionLabel(&e) + "." + note}, nil
}

// ifMissing points out what may be a typing mistake.
func ifMissing(dir string) string {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return " It does not exist yet."
	}
	return ""
}
