package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// How many records Log returns: by default, and at most.
const (
	usualRecords = 100
	maxRecords   = 500
)

// keepSessions is how long a silent session can be resumed as it was.
const keepSessions = 90 * 24 * time.Hour

// log appends a record about this session; its own texts are redacted already.
// A log that cannot be written warns once, and changes nothing else.
func (v *visit) log(r state.Record) {
	g := v.gate
	defer g.changed()
	r.Time, r.Agent, r.Session, r.Key, r.Root = g.now(), v.clean(v.Agent), v.Session, v.key, v.state.Root
	if v.unlisted != nil && r.Subject+r.Reason != "" {
		r.Subject, r.Reason = redact.Mark, "The text is left out, since the search for secret files has not finished."
	}
	err := state.AppendLog(g.opts.Dirs, &r)
	if err == nil {
		return
	}
	g.mu.Lock()
	warned := g.logWarned
	g.logWarned = true
	g.mu.Unlock()
	// Each hook is a new process, so there the session has to remember.
	if g.opts.Warn == nil && v.state.Started != 0 {
		warned = warned || v.state.LogWarned
		if !warned {
			_ = v.update(func(s *state.Session) { s.LogWarned = true })
		}
	}
	if !warned {
		v.warn("Gatepost cannot write its decision log, and decides as usual: %v.", err)
	}
}

// Log returns the newest records of the session with a name, or with none of
// the window's roots. A limit of zero means 100.
func (g *Gate) Log(name string, limit int) ([]wire.LogEntry, error) {
	reader := state.LogReader{Dirs: g.opts.Dirs}
	if name != "" {
		e, err := g.sessions.Find(name)
		if err != nil {
			return nil, err
		}
		reader.Filter.Session, reader.Filter.Since = e.Key, time.Unix(e.Started, 0)
	} else if g.window != nil {
		view := g.window.ws.At("")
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
	if r.Tool != policy.Shell {
		subject = below(r.Cwd, subject)
	}
	return wire.LogEntry{
		Time: r.Time, Session: r.Key, Decision: r.Decision,
		Label:  display.Visible(fmt.Sprintf("%s %s", label, display.Summary(subject))),
		Detail: display.Visible(strings.TrimPrefix(detail, ", ")),
	}
}

// Prune removes old log files and sessions, as the settings for dir say. It
// reads whole directories, so it never runs while a call waits.
func (g *Gate) Prune(dir string) error {
	view, err := g.viewAt(dir)
	if err != nil {
		return err
	}
	snapshot := view.Settings
	for _, layer := range snapshot.Layers {
		if layer.Broken != nil {
			return nil // it may have asked to keep more
		}
	}
	state.PruneMarks(g.opts.Dirs)
	return errors.Join(
		state.PruneLog(g.opts.Dirs, time.Now().AddDate(0, 0, -snapshot.Log.RetentionDays), int64(snapshot.Log.MaxMiB)<<20),
		g.sessions.Prune(time.Now().Add(-keepSessions)))
}
