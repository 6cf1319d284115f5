package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/state"
)

// How many records Log returns: by default, and at most.
const (
	usualRecords = 100
	maxRecords   = 500
)

// keepSessions is how long a silent session can be resumed as it was.
const keepSessions = 90 * 24 * time.Hour

// Who can settle a call, beside the steps of the policy.
const (
	ByUser      = "user"
	ByReviewer  = "reviewer"
	ByAgent     = "agent-prompt" // handed to the agent's own prompt
	ByDeferred  = "deferred"     // left to the agent's own rules and mode
	ByNobody    = "nobody"       // there was no one to ask
	ByHeadless  = "headless"
	ByTimeout   = "timeout"
	ByWithdrawn = "withdrawn"
	ByLimit     = "limit"
	ByFault     = "fault"
	// These only end grants.
	BySessionEnd = "session-end"
	ByTurnEnd    = "turn-end"
	byReplaced   = "replaced"
)

// Deciders lists all that a record of the log can name as having decided.
func Deciders() []string {
	return []string{
		string(policy.ByRefusal), string(policy.ByGuard), string(policy.ByRule), string(policy.ByGrant), string(policy.ByMode),
		ByUser, ByReviewer, ByAgent, ByDeferred, ByNobody, ByHeadless, ByTimeout, ByWithdrawn, ByLimit, ByFault,
		BySessionEnd, ByTurnEnd, byReplaced,
	}
}

// Log redacts a record about the session, and appends it to the log. A log that
// cannot be written warns once, and changes nothing else.
func (s *Session) Log(r state.Record) {
	c := s.control
	defer c.Changed()
	r.Time, r.Key, r.Root = c.Now(), s.Key, s.State.Root
	r.Agent, r.Session = s.address.Agent, s.address.ID
	for _, text := range []*string{&r.Agent, &r.Cwd, &r.Tool, &r.Subject, &r.Rule, &r.Mode, &r.Reason, &r.Fingerprint} {
		*text = s.Redact(*text)
	}
	if s.secrets.err != nil && r.Subject+r.Reason != "" {
		r.Subject, r.Reason = redact.Mark, "The text is left out, since the search for secret files has not finished."
	}
	if err := state.AppendLog(c.Dirs, &r); err != nil && s.firstLogFault() {
		s.Warn("Gatepost cannot write its decision log, and decides as usual: %v.", err)
	}
}

// firstLogFault reports whether the user has yet to hear that the log cannot be written.
func (s *Session) firstLogFault() bool {
	c := s.control
	c.mu.Lock()
	warned := c.logWarned
	c.logWarned = true
	c.mu.Unlock()
	if warned || c.opts.Warn != nil || s.State.Started == 0 {
		return !warned
	}
	// Each hook is a new process, so there the session has to remember.
	if s.State.LogWarned {
		return false
	}
	_ = s.Update(func(stored *state.Session) { stored.LogWarned = true })
	return true
}

// Log returns the newest records of the session with a name, or with none of
// the window's roots. A limit of zero means 100.
func (c *Control) Log(name string, limit int) ([]wire.LogEntry, error) {
	reader := state.LogReader{Dirs: c.Dirs}
	if name != "" {
		e, err := c.Store.Find(name)
		if err != nil {
			return nil, err
		}
		reader.Filter.Session, reader.Filter.Since = e.Key, time.Unix(e.Started, 0)
	} else if c.window != nil {
		view := c.window.Workspace.At("")
		reader.Filter.Roots = append([]string{view.Root}, view.Roots...)
	}
	if limit <= 0 {
		limit = usualRecords
	}
	records, err := reader.Newest(min(limit, maxRecords))
	entries := []wire.LogEntry{}
	for i := range records {
		entries = append(entries, Describe(&records[i]))
	}
	return entries, err
}

// Describe words a record of the log for display.
func Describe(r *state.Record) wire.LogEntry {
	label := cmp.Or(r.Decision, r.Event)
	if r.Status != "" {
		label += " (" + r.Status + ")"
	}
	event := label
	if r.Tool != "" {
		label += " " + r.Tool + ":"
	}
	detail := r.Agent
	if r.By != "" {
		detail += ", by " + r.By
	}
	if r.Rule != "" {
		detail += ", " + r.Rule
	}
	if r.Reason != "" {
		detail += ": " + r.Reason
	}
	subject := cmp.Or(r.Subject, r.Mode)
	if r.Tool == policy.Patch {
		subject = approval.PatchedFiles(subject, r.Cwd)
	} else if r.Tool != policy.Shell {
		subject = display.Path(subject, r.Cwd, "")
	}
	return wire.LogEntry{
		Time: r.Time, Session: r.Key, Decision: r.Decision,
		Label:  display.Visible(fmt.Sprintf("%s %s", label, display.Summary(subject))),
		Detail: display.Visible(strings.TrimPrefix(detail, ", ")),
		Event:  display.Visible(event), Tool: display.Visible(r.Tool), Subject: display.Summary(subject), Full: display.VisibleLines(wholeRecord(r)),
	}
}

// wholeRecord lists the fields of a record that a person can use. The subject comes
// last, so that none of its lines can pass for another field.
func wholeRecord(r *state.Record) string {
	var lines []string
	for _, field := range [...][2]string{
		{"Time", r.Time.Local().Format(time.DateTime)}, {"Outcome", cmp.Or(r.Decision, r.Event)}, {"Decided by", r.By}, {"Rule", r.Rule},
		{"Reason", r.Reason}, {"Mode", r.Mode}, {"Agent", r.Agent}, {"Session", shortKey(r.Key)}, {"Folder", r.Cwd}, {"Tool", r.Tool},
	} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+display.Visible(field[1]))
		}
	}
	if r.Subject != "" {
		lines = append(lines, "", r.Subject)
	}
	return strings.Join(lines, "\n")
}

// Prune removes old log files and sessions, as the settings for dir say. It
// reads whole directories, so it never runs while a call waits.
func (c *Control) Prune(dir string) error {
	view, err := c.viewAt(dir)
	if err != nil {
		return err
	}
	snapshot := view.Settings
	for _, layer := range snapshot.Layers {
		if layer.Broken != nil {
			return nil // it may have asked to keep more
		}
	}
	state.PruneMarks(c.Dirs)
	sandbox.PruneTickets(c.Dirs)
	undoStore(view).Prune(context.Background(), time.Now(), c.isLive)
	return errors.Join(
		state.PruneLog(c.Dirs, time.Now().AddDate(0, 0, -snapshot.Log.RetentionDays), int64(snapshot.Log.MaxMiB)<<20),
		c.Store.Prune(time.Now().Add(-keepSessions)))
}
