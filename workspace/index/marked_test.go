package index_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
	"gatepost/workspace/index"
)

func TestRememberedHasTheTopAndTheLastFullList(t *testing.T) {
	w := fixture.New(t)
	for i := range 300 {
		w.Write(fmt.Sprintf("pkg%d/a.go", i), "")
	}
	open := func() *index.Index {
		return index.Open(w.Dirs.State, w.Root, "keys", func(path string) bool { return strings.HasSuffix(path, ".key") }, false)
	}
	never := func(string) bool { return false }
	must := func(files []string, err error) []string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	expect := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	first := w.Write("pkg99/first.key", "")
	past := time.Now().Add(-time.Second)
	if _, err := open().Remembered(never, past); !errors.Is(err, index.ErrDeadline) {
		t.Errorf("a list that was never finished gives %v", err)
	}
	expect(must(open().Remembered(never, time.Time{})), first)
	second, top := w.Write("pkg2/second.key", ""), w.Write("top.key", "")
	expect(must(open().Remembered(never, time.Time{})), first, top)
	expect(must(open().Marked(never, time.Time{})), second, first, top)
	expect(must(open().Remembered(never, time.Time{})), second, first, top)
	if files, err := open().Marked(never, past); !errors.Is(err, index.ErrDeadline) || len(files) != 3 {
		t.Errorf("past the deadline: %q, %v", files, err)
	}
}
