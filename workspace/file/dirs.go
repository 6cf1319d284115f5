package file

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Dirs holds absolute, cleaned, logical paths. None of them needs to exist.
type Dirs struct {
	Home   string // the user's home directory
	Config string // holds the user's settings.json
	State  string // holds trust, sessions, indexes and the log; private to the user
	// Common is the default State, which all the user's environments share. It is
	// empty under GATEPOST_HOME, which shares nothing.
	Common  string
	Managed string // holds the administrator's settings.json
	Temp    string // $TMPDIR, or the system's default
}

// DirsFromEnv reads the directories from the process's environment.
func DirsFromEnv() (Dirs, error) {
	userHome, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(userHome) {
		return Dirs{}, errors.New("cannot find your home directory: set HOME to an absolute path")
	}
	d := DefaultDirs(Clean(userHome))
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		d.Config = configAmong(filepath.Join(dir, "gatepost"), d.Config)
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		d.State = filepath.Join(dir, "gatepost")
	}
	if dir := os.Getenv("GATEPOST_HOME"); dir != "" {
		// A relative one would follow each hook's directory into the project.
		if !filepath.IsAbs(dir) {
			return Dirs{}, errors.New("GATEPOST_HOME must be an absolute path")
		}
		d.Config = Clean(dir)
		d.State, d.Common = d.Config, ""
	}
	return d, nil
}

// configAmong returns the moved directory, unless only the standard one exists.
func configAmong(moved, standard string) string {
	if moved == standard {
		return moved
	}
	_, movedErr := os.Lstat(moved)
	_, standardErr := os.Lstat(standard)
	if errors.Is(movedErr, fs.ErrNotExist) && standardErr == nil && DanglingLink(moved) == "" {
		return standard
	}
	return moved
}

// DefaultDirs returns the directories of a user who overrides none of Gatepost's.
func DefaultDirs(userHome string) Dirs {
	managed := "/etc/gatepost"
	if onWindows {
		managed = filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), "gatepost")
	}
	state := filepath.Join(userHome, ".local", "state", "gatepost")
	return Dirs{
		Home:    userHome,
		Config:  filepath.Join(userHome, ".config", "gatepost"),
		State:   state,
		Common:  state,
		Managed: managed,
		Temp:    Clean(os.TempDir()),
	}
}

// Settings is the user's settings file.
func (d Dirs) Settings() string { return filepath.Join(d.Config, "settings.json") }

// ManagedSettings is the administrator's settings file.
func (d Dirs) ManagedSettings() string { return filepath.Join(d.Managed, "settings.json") }

// Expand replaces a leading ~ or $HOME in path with the home directory.
func (d Dirs) Expand(path string) string {
	for _, prefix := range [...]string{"~", "$HOME"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
			return d.Home + rest
		}
	}
	return path
}
