package install

import (
	"errors"
	"io/fs"
	"os"

	"gatepost/rpc/hook"
	"gatepost/workspace/home"
)

// Restore puts back the copy of Gatepost that went with a deleted state
// directory, if a hook of the user's, or of one of the projects, still runs it.
func Restore(dirs home.Dirs, projects ...string) error {
	if _, err := os.Stat(copyPath(dirs)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, project := range append([]string{""}, projects...) {
		for _, name := range hook.Agents() {
			registration, _ := Inspect(Options{Dirs: dirs, Project: project}, name) // an unreadable file runs nothing
			if registration != nil && registration.Program == copyPath(dirs) {
				return copyProgram(dirs)
			}
		}
	}
	return nil
}
