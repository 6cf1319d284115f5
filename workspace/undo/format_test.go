package undo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gatepost/workspace/file"
)

// sampleStore is a copy of the store that version 1 wrote for /workspace: a
// command, its undo, a review, and a command that is still running.
func sampleStore(t *testing.T) *Store {
	t.Helper()
	s := Open(file.DefaultDirs(t.TempDir()), Limits{FileBytes: 1 << 20, TotalBytes: 1 << 30, Age: time.Hour})
	if err := os.CopyFS(s.dir, os.DirFS("../../testdata/formats/undo-v1")); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheSampleOpensWhole(t *testing.T) {
	s := sampleStore(t)
	running := s.runningRecords("")
	call, shot, err := readRunning(running[0])
	if err != nil || call.Subject != "make" || shot.repos[0].refs["HEAD"] != "ref: refs/heads/main" {
		t.Fatalf("the running call: %+v, %v", call, err)
	}
	files, err := readListing(treeCopy(copies(running[0], call), 0))
	if err != nil || findNode(files.roots[0].children, "notes.txt") == nil {
		t.Fatalf("its listing: %+v, %v", files, err)
	}
	_ = os.Remove(running[0]) // or History would look at this machine's /workspace

	h, err := s.History(t.Context(), "/workspace")
	if err != nil || len(h.Calls) != 2 || h.Problems != nil {
		t.Fatalf("%+v, %v", h, err)
	}
	first := h.Calls[0]
	if first.Agent != "claude" || first.Subject != "rm notes.txt; git branch spare" || !first.Undone() || h.Calls[1].Action != Undo {
		t.Errorf("%+v, then %+v", first, h.Calls[1])
	}
	var kinds []Kind
	for _, change := range first.Changes {
		kinds = append(kinds, change.Kind)
	}
	notes := first.Changes[0]
	data, err := s.Contents().Read(notes.Before)
	if !slices.Equal(kinds, []Kind{File, Ref}) || string(data) != "only here\n" || notes.Before.Mode != 0o644 || !notes.Reviewed {
		t.Errorf("%+v holds %q (%v)", first.Changes, data, err)
	}
}

func TestDamageIsFoundAndCostsOnlyWhatIsDamaged(t *testing.T) {
	s := sampleStore(t)
	_ = os.RemoveAll(filepath.Join(s.dir, "running"))
	h, _ := s.History(t.Context(), "/workspace")
	notes := h.Calls[0].Changes[0].Before
	for _, path := range []string{s.objectPath(notes.content.id), s.endedRecord(h.Calls[1])} {
		data, _ := os.ReadFile(path)
		data[len(data)/2] ^= 1
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if data, err := s.Contents().Read(notes); err == nil {
		t.Errorf("a damaged copy gives %q", data)
	}
	h, err := s.History(t.Context(), "/workspace")
	if err != nil || len(h.Calls) != 1 || len(h.Problems) != 1 {
		t.Errorf("%+v, %v", h, err)
	}
}

func TestOldCallsAndTheirCopiesArePruned(t *testing.T) {
	s := sampleStore(t)
	_ = os.RemoveAll(filepath.Join(s.dir, "running"))
	s.Prune(t.Context(), time.Now().AddDate(10, 0, 0), func(string) bool { return false })
	walkFiles(s.dir, func(path string, _ os.FileInfo) {
		if path != s.usageFile() {
			t.Errorf("%s is left", path)
		}
	})
}
