package control

import (
	"context"
	"time"

	"gatepost/policy"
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

// SaveCommand saves what a line that no agent's session runs in dir could destroy.
// Call end when the line has run, to record what it changed.
func (c *Control) SaveCommand(dir, line string) (gaps []undo.Gap, end func()) {
	end = func() {}
	place, err := c.place(dir)
	if err != nil || !place.View.Settings.Undo.Enabled {
		return nil, end
	}
	decision := place.Engine.Evaluate(&policy.Call{Tool: policy.Shell, Input: policy.Input{Command: line}, Cwd: dir}, nil)
	if decision.Footprint.Empty() {
		return nil, end
	}
	_ = place.FindSecrets(KnownSecrets) // the line is redacted again when it is shown
	process := c.Process().String()
	key := undo.Key{Session: "exec", About: process, ID: process}
	call := undo.Call{Top: place.View.Top, Turn: process, Tool: policy.Shell, Subject: place.Redact(line)}
	saving, err := place.Undo().Begin(context.Background(), call, key, decision.Footprint.Scope)
	if err != nil {
		place.Warn("gatepost: this command cannot be undone, because nothing could be saved: %v.", err)
		return []undo.Gap{{Why: err.Error()}}, end
	}
	return saving.Gaps, func() {
		if _, err := place.Undo().End(context.Background(), key); err != nil {
			place.Warn("gatepost: what the command changed could not be recorded: %v.", err)
		}
	}
}
