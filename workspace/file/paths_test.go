package file_test

import (
	"errors"
	"testing"

	"gatepost/workspace/file"
	"gatepost/workspace/fixture"
)

func TestReal(t *testing.T) {
	w := fixture.New(t)
	w.Write("~/deep/file", "")
	w.Write("src/a", "")
	w.Link("out", w.Path("~/deep"))
	w.Link("dangling", "../home/new")
	w.Link("loop", "loop")
	for path, want := range map[string]string{
		"src/a":            "src/a",
		"src//./missing/b": "src/missing/b",
		"out/file":         "~/deep/file",
		"out/new/tail":     "~/deep/new/tail",
		"out/../x":         "~/x",
		"missing/../out":   "~/deep",
		"dangling":         "~/new",
		"src/a/below":      "src/a/below",
	} {
		if got, err := file.Real(w.Root + "/" + path); err != nil || got != w.Path(want) {
			t.Errorf("Real(%s) = %s, %v; want %s", path, got, err, want)
		}
	}
	if _, err := file.Real(w.Path("loop")); !errors.Is(err, file.ErrLoop) {
		t.Errorf("a link loop gave %v", err)
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		dir, path string
		want      bool
	}{{"/a", "/a", true}, {"/a", "/a/b", true}, {"/a", "/ab", false}, {"/", "/a", true}, {"", "/a", false}, {"/a/b", "/a", false}} {
		if got := file.Within(c.dir, c.path); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.dir, c.path, got)
		}
	}
}
