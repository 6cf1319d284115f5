package state

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

func trustSample(t *testing.T, name string) string {
	data, err := os.ReadFile("../../testdata/formats/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFormatSamples(t *testing.T) {
	w := fixture.New(t)
	w.Write(TrustFile(w.Dirs), trustSample(t, "trust-1.json"))
	roots, err := LoadTrust(w.Dirs)
	for dir, want := range map[string]TrustStanding{
		"/code/shop": Trusted, "/code/site": Trusted, "/code/declined": Declined, "/code/restricted": EditorUntrusted, "/code/new": TrustUnknown,
	} {
		if got := roots.Standing(dir, dir); got != want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", dir, got, err, want)
		}
	}

	w.Write(AcceptedFile(w.Dirs, "/code/shop", "settings"), trustSample(t, "accepted-1.json"))
	other, last := Accepted(w.Dirs, "/code/shop", "settings", "other")
	if same, _ := Accepted(w.Dirs, "/code/shop", "settings", last); other || !same {
		t.Errorf("other text: %v; the last text: %v", other, same)
	}
}

func TestTheQuickReaderAgreesWithReflection(t *testing.T) {
	w := fixture.New(t)
	text := trustSample(t, "trust-1.json")
	texts := []string{text + "x", text + "{}", strings.Replace(text, "true", `"true"`, 1), strings.Replace(text, "site", "shop", 1)}
	for end := range len(text) + 1 {
		texts = append(texts, text[:end])
	}
	quick, slow := trustStore(w.Dirs), trustStore(w.Dirs)
	slow.Leaf = nil
	for _, text := range texts {
		w.Write(quick.Path, text)
		got, err := quick.Load()
		if want, wantErr := slow.Load(); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%s: got %v, %v; want %v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestANewerFileTrustsNothingAndIsKept(t *testing.T) {
	w := fixture.New(t)
	const text = `{"version": 2, "roots": {"/code/shop": {"user": true}}}`
	w.Write(TrustFile(w.Dirs), text)
	roots, _ := LoadTrust(w.Dirs)
	err := SetTrust(w.Dirs, "/code/site", true)
	if after, _ := os.ReadFile(TrustFile(w.Dirs)); len(roots) != 0 || !errors.Is(err, ErrNewer) || string(after) != text {
		t.Errorf("got %v, %v, %s", roots, err, after)
	}
}
