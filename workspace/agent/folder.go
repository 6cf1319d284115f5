package agent

import (
	"os"
	"path/filepath"
	"strings"
)

// Location is a folder or file of an agent in the home directory.
type Location struct {
	// Usual is its path from the home directory.
	Usual string
	// Variable, if it names an absolute directory, moves it to Below in that directory.
	Variable, Below string
	// Tilde is set if the agent reads a ~ at the start of that value as the home directory.
	Tilde bool
}

// Moved returns where the environment puts the location, or "" if it does not move it.
func (l Location) Moved(home string) string {
	dir := os.Getenv(l.Variable)
	if rest, ok := strings.CutPrefix(dir, "~"); ok && l.Tilde && (rest == "" || os.IsPathSeparator(rest[0])) {
		dir = home + rest
	}
	if filepath.IsAbs(dir) {
		return filepath.Join(dir, l.Below)
	}
	return ""
}

// Path returns where the location is. It need not exist.
func (l Location) Path(home string) string {
	if moved := l.Moved(home); moved != "" {
		return moved
	}
	return filepath.Join(home, l.Usual)
}

// Path resolves one of the descriptor's places; see [Descriptor] for their kinds.
func (d *Descriptor) Path(place, home, project string) string {
	if strings.HasPrefix(place, "/") {
		return filepath.FromSlash(place)
	}
	usual, inHome := strings.CutPrefix(place, "~/")
	if !inHome {
		return filepath.Join(project, place)
	}
	for _, folder := range d.Folders {
		if rest, ok := strings.CutPrefix(usual, folder.Usual); ok && (rest == "" || rest[0] == '/') {
			return filepath.Join(folder.Path(home), rest)
		}
	}
	return filepath.Join(home, usual)
}

// Folder returns the folder of the user's settings for an agent, honouring the
// variables that move it. The folder need not exist.
func Folder(name, home string) string {
	if folders := Named(name).Folders; len(folders) > 0 {
		return folders[0].Path(home)
	}
	return filepath.Join(home, "."+name)
}

// FolderFromEnv returns the absolute directory that variable names, or else the joined fallback.
func FolderFromEnv(variable string, fallback ...string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(fallback...)
}
