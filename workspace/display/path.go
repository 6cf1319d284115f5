package display

import (
	"path/filepath"
	"strings"

	"gatepost/workspace/file"
)

// Path names a path for a person: from base if it plainly lies below it, else
// from the home directory, else in full. Either directory may be empty. The
// result is not yet escaped.
func Path(path, base, home string) string {
	// A name that starts with ~ would read as one in the home directory.
	if rel, ok := file.Rel(base, path); ok && filepath.IsLocal(rel) && !strings.HasPrefix(rel, "~") {
		return rel
	}
	if rel, ok := file.Rel(home, path); ok && filepath.IsLocal(rel) {
		return "~" + file.Sep + rel
	}
	return path
}
