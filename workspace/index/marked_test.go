package index_test

import (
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
	for i := range 20 {
		w.Write(fmt.Sprintf("pkg%d/a.go", i), "")
	}
	open := func() *index.Index {
		return index.Open(w.Dirs.State, w.Root, "keys", func(path string) bool { return strings.HasSuffix(path, ".key") }, false)
	}
	never := func(string) bool { return false }
	expect := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	first := w.Write("pkg1/first.key", "")
	expect(open().Remembered(never, time.Time{}), first)
	second, top := w.Write("pkg2/second.key", ""), w.Write("top.key", "")
	expect(open().Remembered(never, time.Time{}), first, top)
	expect(open().Marked(never, time.Time{}), first, second, top)
	expect(open().Remembered(never, time.Time{}), first, second, top)
}
