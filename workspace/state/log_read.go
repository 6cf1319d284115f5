package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/file"
)

// LogFilter selects records. Its zero value selects all.
type LogFilter struct {
	Agent, Tool, Rule, By string
	Session               string   // the start of the agent's id or of the key
	Decisions             []string // any of these; only EventDecided records have one
	Roots                 []string // real paths; the record's root lies in one of them
	Since                 time.Time
}

func (f *LogFilter) matches(r *Record) bool {
	is := func(want, got string) bool { return want == "" || strings.EqualFold(want, got) }
	return is(f.Agent, r.Agent) && is(f.Tool, r.Tool) && is(f.Rule, r.Rule) && is(f.By, r.By) &&
		(strings.HasPrefix(r.Session, f.Session) || strings.HasPrefix(r.Key, f.Session)) &&
		(len(f.Decisions) == 0 || slices.Contains(f.Decisions, r.Decision)) &&
		(len(f.Roots) == 0 || slices.ContainsFunc(f.Roots, func(root string) bool { return file.Within(root, r.Root) })) &&
		!r.Time.Before(f.Since)
}

// mayMatch rules out most lines of other sessions without decoding them.
func (f *LogFilter) mayMatch(line []byte) bool {
	return strings.ContainsFunc(f.Session, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) ||
		bytes.Contains(line, []byte(f.Session))
}

// LogReader reads the log up to now, and can then follow it.
type LogReader struct {
	Dirs   file.Dirs
	Filter LogFilter
	// Skipped counts the lines passed over: damaged ones, and those of a newer release.
	Skipped struct{ Damaged, Newer int }

	read map[string]int64 // for each file, how many bytes are dealt with
}

// Newest returns up to limit records, newest first, or all if limit is zero.
func (rd *LogReader) Newest(limit int) ([]Record, error) {
	var records []Record
	ended := map[string]bool{}
	err := rd.backwards(func(r *Record) bool {
		if r.Event == EventDecided || r.Event == EventSuperseded || r.Event == EventRevoked {
			if r.ID != "" {
				ended[r.ID] = true
			}
		} else {
			r.Status = logStatus(r, ended[r.ID])
		}
		if rd.Filter.matches(r) {
			records = append(records, *r)
		}
		return limit == 0 || len(records) < limit
	})
	return records, err
}

// logStatus tells what became of an approval or a grant, given whether a later
// record ended it. It is empty for other records.
func logStatus(r *Record, ended bool) string {
	orphaned := r.Owner != (Process{}) && !r.Owner.Alive()
	switch {
	case r.Event == EventGranted && (ended || orphaned):
		return Inactive
	case r.Event == EventGranted:
		return Active
	case r.Event != EventAsked:
		return ""
	case ended:
		return Answered
	case orphaned:
		return Cancelled
	}
	return Pending
}

// backwards visits records, newest first, until visit returns false.
func (rd *LogReader) backwards(visit func(*Record) bool) error {
	list, err := logFiles(rd.Dirs)
	rd.read = map[string]int64{}
	for _, f := range list {
		rd.read[f.path] = math.MaxInt64
	}
	for _, f := range slices.Backward(list) {
		if f.end.Before(rd.Filter.Since) {
			break
		}
		rd.read[f.path] = 0
		data, err := rd.unread(f.path)
		if err != nil {
			return err
		}
		for len(data) > 0 {
			start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
			if r := rd.decode(data[start:]); r != nil && !visit(r) {
				return nil
			}
			data = data[:start]
		}
	}
	return err
}

// unread returns the whole lines that were added to a file since it was last read.
func (rd *LogReader) unread(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // pruned meanwhile
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	offset := min(rd.read[path], info.Size())
	data := make([]byte, info.Size()-offset)
	n, err := f.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	data = data[:bytes.LastIndexByte(data[:n], '\n')+1]
	rd.read[path] = offset + int64(len(data))
	return data, nil
}

// decode returns nil for a line that holds no record of interest.
func (rd *LogReader) decode(line []byte) *Record {
	if !rd.Filter.mayMatch(line) || len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	// A write that a full disk cut short leaves its start before the next record.
	if start := bytes.LastIndex(line, []byte(recordStart)); start > 0 {
		rd.Skipped.Damaged++
		line = line[start:]
	}
	var r Record
	switch err := json.Unmarshal(line, &r); {
	case r.Version > LogVersion:
		rd.Skipped.Newer++
	case err != nil || r.Version < 1:
		rd.Skipped.Damaged++
	default:
		return &r
	}
	return nil
}

// Follow visits each record written after Newest was called, until ctx ends.
func (rd *LogReader) Follow(ctx context.Context, visit func(*Record) error) error {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		list, err := logFiles(rd.Dirs)
		for _, f := range list {
			if _, known := rd.read[f.path]; known && time.Since(f.end) > time.Minute {
				continue
			}
			data, failed := rd.unread(f.path)
			err = cmp.Or(err, failed)
			for line := range bytes.Lines(data) {
				if r := rd.decode(line); err == nil && r != nil && rd.Filter.matches(r) {
					r.Status = logStatus(r, false)
					err = visit(r)
				}
			}
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
	}
}

// LastSeen returns the time of each agent's newest decision in the last 30 days.
func LastSeen(dirs file.Dirs) map[string]time.Time {
	seen := map[string]time.Time{}
	rd := LogReader{Dirs: dirs, Filter: LogFilter{Since: time.Now().AddDate(0, 0, -30)}}
	_ = rd.backwards(func(r *Record) bool {
		if r.Event == EventDecided && r.Time.After(seen[r.Agent]) {
			seen[r.Agent] = r.Time
		}
		return true
	})
	return seen
}
