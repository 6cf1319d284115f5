package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gatepost/workspace/file"
)

// duplicateWindow is how soon a second Begin under the same key is the same call again.
const duplicateWindow = 3 * time.Second

// maxGaps is how many gaps a call keeps.
const maxGaps = 100

// newID returns eight random characters.
func newID() string { return fmt.Sprintf("%08x", rand.Uint32()) }

// runningRecord is where a call is kept from Begin to End.
func (s *Store) runningRecord(session, key string) string {
	return filepath.Join(s.dir, "running", session+"-"+file.Digest(key)[:24])
}

// copies names the files beside a running call's record, which are its own even if a duplicate replaces it.
func copies(record string, call *Call) string { return record + "." + call.ID }

func (s *Store) callsDir(top string) string {
	return filepath.Join(s.dir, "calls", file.Digest(top)[:32])
}

func (s *Store) endedRecord(call *Call) string { return filepath.Join(s.callsDir(call.Top), call.ID) }

// Check returns what Begin could not save of a scope, and writes nothing.
func (s *Store) Check(ctx context.Context, scope Scope) []Gap {
	_, gaps, _ := s.takeSnapshot(ctx, scope, "") // only writing fails
	return gaps
}

// Begin saves a scope before a call runs. It takes the call's fields up to Background;
// key is how End finds it among the session's. The gaps are what is not saved, less
// those of a project that an earlier call reported. After an error, nothing is.
func (s *Store) Begin(ctx context.Context, call Call, key string, scope Scope) ([]Gap, error) {
	record := s.runningRecord(call.Session, key)
	if earlier, _, err := readRunning(record); err == nil {
		if time.Since(earlier.Started).Abs() < duplicateWindow {
			return nil, nil
		}
		_, _ = s.end(ctx, record, false) // its own failure must not keep this call from being saved
	}
	call.ID, call.Started, call.named = newID(), time.Now(), scope.Paths
	shot, gaps, err := s.takeSnapshot(ctx, scope, copies(record, &call))
	if err == nil {
		e := newEncoder(1024)
		e.call(&call)
		e.snapshot(shot)
		err = writeRecord(record, e)
	}
	if err != nil {
		removeCopies(copies(record, &call), len(scope.Trees), maxRepositories)
		return nil, file.Cause(err)
	}
	return gaps, nil
}

// End records what the call that began under a key has changed, and reports whether it
// changed anything. A call in the background goes on until EndSession.
func (s *Store) End(ctx context.Context, session, key string) (changed bool, err error) {
	return s.end(ctx, s.runningRecord(session, key), true)
}

// EndSession is End for the session's calls whose end nobody reported.
func (s *Store) EndSession(ctx context.Context, session string, background bool) (changed bool, err error) {
	for _, record := range s.runningRecords(session + "-") {
		if call, _, readErr := readRunning(record); readErr == nil && (background || !call.Background) {
			ended, endErr := s.end(ctx, record, false)
			changed, err = changed || ended, errors.Join(err, endErr)
		}
	}
	return changed, err
}

func (s *Store) runningRecords(prefix string) []string {
	dir := filepath.Join(s.dir, "running")
	entries, _ := os.ReadDir(dir) // none is running if there is no folder
	var records []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && !strings.Contains(entry.Name(), ".") {
			records = append(records, filepath.Join(dir, entry.Name()))
		}
	}
	return records
}

func (s *Store) end(ctx context.Context, record string, seen bool) (changed bool, err error) {
	call, shot, err := readRunning(record)
	if file.Missing(err) || err == nil && seen && call.Background {
		return false, nil
	}
	if err == nil {
		err = s.observe(ctx, call, shot, record)
	}
	if err != nil {
		if _, gone := file.Lstat(record); gone != nil {
			return false, nil // a duplicate has ended it meanwhile
		}
		return false, err
	}
	call.EndSeen = seen
	changed = len(call.Changes) > 0
	if changed {
		if err := s.writeCall(call); err != nil {
			return false, file.Cause(err)
		}
	}
	_ = os.Remove(record)
	removeCopies(copies(record, call), len(shot.trees), len(shot.repos))
	return changed, nil
}

// observe gives a running call its changes until now.
func (s *Store) observe(ctx context.Context, call *Call, shot *snapshot, record string) (err error) {
	call.Changes, call.Gaps, err = s.changesSince(ctx, shot, copies(record, call))
	call.Gaps = call.Gaps[:min(len(call.Gaps), maxGaps)]
	call.Ended = time.Now()
	return err
}

func removeCopies(prefix string, trees, repos int) {
	for i := range trees {
		_ = os.Remove(treeCopy(prefix, i))
	}
	for i := range repos {
		_ = os.Remove(indexCopy(prefix, i))
	}
}

func readRunning(record string) (*Call, *snapshot, error) {
	d, err := readRecord(record)
	if err != nil {
		return nil, nil, err
	}
	call := d.call()
	shot := d.snapshot()
	return call, shot, d.err()
}

func readCall(record string) (*Call, error) {
	d, err := readRecord(record)
	if err != nil {
		return nil, err
	}
	call := d.call()
	return call, d.err()
}

func (s *Store) writeCall(call *Call) error {
	e := newEncoder(1024)
	e.call(call)
	return writeRecord(s.endedRecord(call), e)
}

func (e *encoder) call(call *Call) {
	e.text(call.ID, call.Top, string(call.Action), call.Agent, call.Session, call.Turn, call.Tool, call.Subject)
	e.flag(call.Background)
	e.flag(call.EndSeen)
	e.time(call.Started)
	e.time(call.Ended)
	e.list(call.named)
	e.count(len(call.Changes))
	for i := range call.Changes {
		change := &call.Changes[i]
		e.text(string(change.Kind), change.Repo, change.Path)
		e.version(change.Before)
		e.version(change.After)
	}
	e.count(len(call.Gaps))
	for _, gap := range call.Gaps {
		e.text(gap.Path, gap.Why)
	}
	e.count(len(call.reverts))
	for _, r := range call.reverts {
		e.text(r.call, r.item)
	}
}

func (d *decoder) call() *Call {
	call := &Call{
		ID: d.text(), Top: d.text(), Action: Action(d.text()), Agent: d.text(), Session: d.text(), Turn: d.text(), Tool: d.text(), Subject: d.text(),
		Background: d.flag(), EndSeen: d.flag(), Started: d.time(), Ended: d.time(), named: d.list(),
	}
	for range d.count() {
		call.Changes = append(call.Changes, Change{Kind: Kind(d.text()), Repo: d.text(), Path: d.text(), Before: d.version(), After: d.version()})
	}
	for range d.count() {
		call.Gaps = append(call.Gaps, Gap{Path: d.text(), Why: d.text()})
	}
	for range d.count() {
		call.reverts = append(call.reverts, reverted{call: d.text(), item: d.text()})
	}
	return call
}

func (e *encoder) version(v Version) {
	for _, number := range [...]int64{int64(v.Type), int64(v.Mode), v.Size, int64(v.content.place)} {
		e.number(number)
	}
	e.text(v.Text, v.content.id, v.content.gitDir)
}

func (d *decoder) version() Version {
	v := Version{Type: Type(d.number()), Mode: fs.FileMode(d.number()), Size: d.number()}
	v.content.place = place(d.number())
	v.Text = d.text()
	v.content.id = d.text()
	v.content.gitDir = d.text()
	return v
}
