package trust

import (
	"errors"
	"os"
	"testing"

	"gatepost/workspace/fixture"
	"gatepost/workspace/store"
)

func sample(t *testing.T, name string) string {
	data, err := os.ReadFile("../../testdata/formats/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFormatSamples(t *testing.T) {
	w := fixture.New(t)
	w.Write(File(w.Dirs), sample(t, "trust-1.json"))
	roots, err := Load(w.Dirs)
	for dir, want := range map[string]Standing{
		"/code/shop": Trusted, "/code/site": Trusted, "/code/declined": Declined, "/code/restricted": EditorUntrusted, "/code/new": Unknown,
	} {
		if got := roots.Standing(dir, dir); got != want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", dir, got, err, want)
		}
	}

	w.Write(AcceptedFile(w.Dirs, "/code/shop", "settings"), sample(t, "accepted-1.json"))
	other, last := Accepted(w.Dirs, "/code/shop", "settings", "other")
	if same, _ := Accepted(w.Dirs, "/code/shop", "settings", last); other || !same {
		t.Errorf("other text: %v; the last text: %v", other, same)
	}
}

func TestANewerFileTrustsNothingAndIsKept(t *testing.T) {
	w := fixture.New(t)
	const text = `{"version": 2, "roots": {"/code/shop": {"user": true}}}`
	w.Write(File(w.Dirs), text)
	roots, _ := Load(w.Dirs)
	err := Set(w.Dirs, "/code/site", true)
	if after, _ := os.ReadFile(File(w.Dirs)); len(roots) != 0 || !errors.Is(err, store.ErrNewer) || string(after) != text {
		t.Errorf("got %v, %v, %s", roots, err, after)
	}
}
