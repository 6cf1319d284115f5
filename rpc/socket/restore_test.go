//go:build unix

package socket

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gatepost/workspace/fixture"
)

func TestAWindowRestoresWhatIsDeleted(t *testing.T) {
	w := fixture.New(t)
	window := open(t, w, named("editor"), w.Root)
	restored := make(chan error, 10)
	window.OnRestore(func(err error) { restored <- err })
	for _, path := range []string{w.Dirs.State, string(window.windows), window.windows.list(), window.path(socketName), window.path(lockName)} {
		must(t, os.Rename(path, filepath.Join(t.TempDir(), "deleted")))
		select {
		case err := <-restored:
			must(t, err)
		case <-time.After(time.Minute):
			t.Fatal("the window did not notice the loss of", path)
		}
		wantWindow(t, w, w.Root, "", "editor")
	}
}
