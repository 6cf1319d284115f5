package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gatepost/workspace/file"
)

// IntentToAdd ends the Staged form of a path that `git add -N` announced.
const IntentToAdd = " intent"

const flagIntent = 0x2000 // among the extended flags

// ErrIndexUnknown is the error for an index that is split, damaged or too large.
var ErrIndexUnknown = errors.New("git's index is in a form that cannot be read")

// IndexFile returns the path of the index, which need not exist.
func (r *Repo) IndexFile() string { return filepath.Join(r.Dir, "index") }

// Staged returns what the index holds for a path from Top: a line "MODE ID STAGE"
// for each stage, as `git update-index --index-info` takes it. It is empty for
// a path that is not tracked.
func (r *Repo) Staged(name string) (string, error) {
	x := r.loadIndex()
	if !x.complete {
		return "", ErrIndexUnknown
	}
	return x.staged(x.entries[x.first(name):x.first(name+"\x00")]), nil
}

// StagedChange is a path whose Staged form differs between two indexes.
type StagedChange struct{ Name, Before, After string }

// StagedSince compares an earlier copy of the index with the index. A missing copy is an empty index.
func (r *Repo) StagedSince(earlier string) ([]StagedChange, error) {
	was, now := r.readIndex(earlier), r.loadIndex()
	if !was.complete || !now.complete {
		return nil, ErrIndexUnknown
	}
	var changes []StagedChange
	for left, right := was.entries, now.entries; len(left)+len(right) > 0; {
		var name []byte
		if len(right) == 0 || len(left) > 0 && bytes.Compare(was.name(left[0]), now.name(right[0])) < 0 {
			name = was.name(left[0])
		} else {
			name = now.name(right[0])
		}
		before, after := was.leading(left, name), now.leading(right, name)
		left, right = left[len(before):], right[len(after):]
		if len(before) == 1 && len(after) == 1 && was.sameEntry(before[0], now, after[0]) {
			continue
		}
		if change := (StagedChange{string(name), was.staged(before), now.staged(after)}); change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// BlobOf returns the raw id of the blob that git takes a regular work file to
// hold. It is false unless the file's times show that it is unchanged since then.
func (r *Repo) BlobOf(rel string, st file.Stat) (string, bool) {
	x := r.loadIndex()
	e, ok := x.find(filepath.ToSlash(rel))
	if !ok || x.flags(int(e.record))&(flagStage|flagExtended) != 0 || !x.unchanged(e, st) {
		return "", false
	}
	return string(x.id(e)), true
}

// leading returns the first entries of a list, for as long as they have a name.
func (x *index) leading(entries []entry, name []byte) []entry {
	n := 0
	for n < len(entries) && bytes.Equal(x.name(entries[n]), name) {
		n++
	}
	return entries[:n]
}

func (x *index) id(e entry) []byte { return x.data[int(e.record)+atHash:][:x.hashSize] }

func (x *index) sameEntry(e entry, other *index, o entry) bool {
	flags := x.flags(int(e.record))
	return flags == other.flags(int(o.record)) && flags&flagExtended == 0 &&
		x.field(e, atMode) == other.field(o, atMode) && bytes.Equal(x.id(e), other.id(o))
}

func (x *index) staged(entries []entry) string {
	var lines []string
	for _, e := range entries {
		flags := x.flags(int(e.record))
		line := fmt.Sprintf("%06o %x %d", x.field(e, atMode), x.id(e), flags&flagStage>>12)
		if flags&flagExtended != 0 && binary.BigEndian.Uint16(x.data[int(e.record)+atHash+x.hashSize+2:])&flagIntent != 0 {
			line += IntentToAdd
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
