package state

import (
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

func TestTrustMovesToTheDisksSpelling(t *testing.T) {
	w := fixture.New(t)
	yes, no := new(true), new(false)
	stored := storedTrust{Roots: TrustRecords{
		"/Shop": {Editor: yes}, "/site": {User: yes}, "/SITE": {Editor: no}, "/Both": {User: yes}, "/bOTH": {User: no},
	}}
	if err := Accept(w.Dirs, "/Shop", "settings", "text"); err != nil {
		t.Fatal(err)
	}
	stored.respell(w.Dirs, strings.ToLower)
	for dir, want := range map[string]TrustStanding{"/shop": Trusted, "/site": EditorUntrusted, "/both": Declined, "/Shop": TrustUnknown} {
		if got := stored.Roots.Standing(dir, dir); got != want {
			t.Errorf("%s stands at %v, want %v", dir, got, want)
		}
	}
	if accepted, _ := Accepted(w.Dirs, "/shop", "settings", "text"); !accepted {
		t.Error("what was accepted did not move with its root")
	}
}
