package index

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatepost/workspace/fixture"
)

func TestStaleAnswersArePruned(t *testing.T) {
	w := fixture.New(t)
	dir := filepath.Join(w.Dirs.State, "index", "committed")
	stale := w.Write(filepath.Join(dir, digest("/a project that is gone")), committedMagic)
	recent := w.Write(filepath.Join(dir, digest("/another project")), committedMagic)
	longAgo := time.Now().Add(-keptFor - time.Hour)
	if err := os.Chtimes(stale, longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	committed := OpenCommitted(CommittedOptions{Top: w.Root, StateDir: w.Dirs.State})
	if !committed.Holds(filepath.Base(w.Root)) {
		t.Error("the project's own name is not known")
	}
	for path, want := range map[string]bool{stale: false, recent: true, committed.path(): true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v; want it kept: %t", path, err, want)
		}
	}
}

func TestStoredNamesKeepTheirValues(t *testing.T) {
	got := filepath.ToSlash(Open("state", "/shop", "key", nil, true).path())
	if got != "state/index/v1/26315ce1e9356d671a112ad4-2c70e12b7a0646f92279f427" {
		t.Errorf("the index is at %s", got)
	}
	got = filepath.ToSlash(OpenCommitted(CommittedOptions{Top: "/shop", StateDir: "state"}).path())
	if got != "state/index/committed/26315ce1e9356d671a112ad4" {
		t.Errorf("the answers are at %s", got)
	}
}
