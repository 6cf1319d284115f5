package agent

import (
	"errors"
	"io/fs"
	"os"

	"gatepost/workspace/file"
)

// Restore puts back the copy of Gatepost that went with a deleted state
// directory, if a hook of the user's, or of one of the projects, still runs it.
func Restore(dirs file.Dirs, projects ...string) error {
	if _, err := os.Stat(copyPath(dirs)); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, project := range append([]string{""}, projects...) {
		for _, name := range Names() {
			registration, _ := Inspect(InstallOptions{Dirs: dirs, Project: project}, name) // an unreadable file runs nothing
			if registration != nil && registration.Program == copyPath(dirs) {
				return copyProgram(dirs)
			}
		}
	}
	return nil
}
