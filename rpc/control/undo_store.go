package control

import (
	"time"

	"gatepost/workspace"
	"gatepost/workspace/state"
	"gatepost/workspace/undo"
)

// quietSession is how long a session whose process is unknown counts as live after its last call.
const quietSession = time.Hour

func undoStore(view *workspace.View) *undo.Store {
	limits := view.Settings.Undo
	return undo.Open(view.Dirs, undo.Limits{
		FileBytes: int64(limits.MaxFileMiB) << 20, TotalBytes: int64(limits.MaxMiB) << 20,
		Age: time.Duration(limits.RetentionDays) * 24 * time.Hour,
	})
}

// Undo returns the store of saved files, under the limits of the session's settings.
func (s *Session) Undo() *undo.Store { return undoStore(s.View) }

// HistoryTop is the checkout in whose history the session's call belongs: the
// one that it is in, or where it began if it has gone outside every project.
func (s *Session) HistoryTop() string {
	if _, inside := s.View.Holder(s.View.Top); !inside && checkout(&s.State) != "" {
		return checkout(&s.State)
	}
	return s.View.Top
}

// HistoryChanged reports that the calls that can be undone have changed.
func (c *Control) HistoryChanged() {
	if c.opts.HistoryChanged != nil {
		c.opts.HistoryChanged()
	}
}

// isLive reports whether a session may be in the middle of a turn.
func (c *Control) isLive(key string) bool {
	if key == "" {
		return false
	}
	entry := c.Store.Entry(key)
	if entry.Started == 0 || entry.Ended {
		return false
	}
	return entry.Process != (state.Process{}) && entry.Process.Alive() || time.Since(entry.LastSeen) < quietSession
}
