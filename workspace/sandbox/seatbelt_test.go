//go:build unix

package sandbox

import (
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

func TestSeatbeltProfile(t *testing.T) {
	w := fixture.New(t)
	w.Link(".agent", "conf")
	spec := Spec{
		Writable: []string{w.Root, w.Path(".tool/tree")},
		ReadOnly: []string{w.Path(".git/hooks"), w.Path(".tool"), w.Path(".agent")},
		Hidden:   []string{w.Path(`~/a") (allow default) \`)},
	}
	got := strings.ReplaceAll(strings.TrimPrefix(spec.Seatbelt(), seatbeltBase), w.Base, "")
	want := `(deny file-read* file-write* network-outbound (subpath "/home/a\") (allow default) \\"))
(allow file-read* file-write* (subpath "/project"))
(deny file-write* (subpath "/project/.git/hooks"))
(deny file-write* (subpath "/project/.tool"))
(allow file-read* file-write* (subpath "/project/.tool/tree"))
(deny file-write* (subpath "/project/conf"))
(deny file-write-unlink file-write-create (literal "/project/.agent"))
(deny file-write-unlink file-write-create (literal "/project/.git"))
(deny file-write-unlink file-write-create (literal "/project/.tool"))
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	spec.Network = true
	if !strings.Contains(spec.Seatbelt(), "(remote ip)") {
		t.Error("the network stays off")
	}
}
