package control

import (
	"gatepost/policy"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// SaveSettings is Session.SaveSettings for the user, who is in dir. It returns
// the file that it changed.
func (c *Control) SaveSettings(dir string, change settings.Change, subject string) (string, error) {
	place, err := c.place(dir)
	if err != nil {
		return "", err
	}
	return place.Workspace.SettingsFile(), place.SaveSettings(change, subject)
}

// SaveSettings changes the user's settings. subject tells the log what changed,
// and names no value, as some are secret.
func (s *Session) SaveSettings(change settings.Change, subject string) error {
	return s.writeSettings(change, state.Record{Event: state.EventSettings, Subject: subject})
}

// writeSettings is the one writer of the user's settings. It refuses a change
// that would give them a problem or have no effect, as for a locked key, and
// logs the records once the change is saved.
func (s *Session) writeSettings(change settings.Change, records ...state.Record) error {
	path := s.Workspace.SettingsFile()
	vet := func(before, after string) error { return s.Workspace.Vet(path, before, after, policy.Problems) }
	if err := settings.Edit(path, settings.Vetted(change, vet)); err != nil {
		return err
	}
	s.Workspace.Invalidate()
	s.Workspace.At(s.address.Cwd) // keeps the new text as the last good version
	for _, record := range records {
		record.By = ByUser
		s.Log(record)
	}
	s.control.Reloaded()
	return nil
}
