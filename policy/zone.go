package policy

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gatepost/policy/places"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// zone says how far inside a path is.
type zone uint8

const (
	outside    zone = iota
	inReadable      // a folder that may be read, but not changed
	inScratch       // the user's own files in a temporary directory
	inExtra         // an additional directory of the settings or the session
	inRoot          // a root of the workspace, or one of its worktrees
)

// zones holds the real paths of the places that a call is judged by, each
// resolved when first needed.
type zones struct {
	home    string
	scratch []string
	own     []string
}

// within reports whether a real path is, or lies in, one of some directories.
func within(dirs []string, real string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return file.Within(dir, real) })
}

func (j *judge) home() string {
	if j.places.home == "" {
		j.places.home = file.RealOr(j.view.Dirs.Home)
	}
	return j.places.home
}

// fromHome names a path as package places matches it: from the home directory, or else absolute.
func (j *judge) fromHome(real string) string {
	if rel, ok := file.Rel(j.home(), real); ok {
		return places.Normal(rel)
	}
	return places.Normal(real)
}

func (j *judge) zone(real string) zone {
	// The roots are tried first, because Holder has to list the worktrees.
	if within(j.view.Roots, real) {
		return inRoot
	}
	if _, inWorktree := j.view.Holder(real); inWorktree {
		return inRoot
	}
	s := j.view.Settings
	switch {
	case within(s.AdditionalDirectories, real) || within(j.session.Directories, real):
		return inExtra
	case j.isScratch(real):
		return inScratch
	case within(s.ReadableDirectories, real) || j.agentReadable(real):
		return inReadable
	case slices.Contains(s.Presets, dependencySources) && j.trusted(j.view) && places.DependencySource(j.fromHome(real)):
		return inReadable
	}
	return outside
}

// isScratch reports whether a real path is the user's own in a temporary directory.
func (j *judge) isScratch(real string) bool {
	if within(j.view.Roots, real) {
		return false
	}
	return slices.ContainsFunc(j.scratchDirs(), func(dir string) bool { return file.Within(dir, real) && file.Owned(dir, real) })
}

// scratchDirs lists the real temporary directories that hold neither a root nor the home directory.
func (j *judge) scratchDirs() []string {
	if j.places.scratch != nil {
		return j.places.scratch
	}
	j.places.scratch = []string{}
	for _, dir := range slices.Compact([]string{j.view.Dirs.Temp, "/tmp"}) {
		dir = file.RealOr(dir)
		holdsRoot := slices.ContainsFunc(j.view.Roots, func(root string) bool { return file.Within(dir, root) })
		if !holdsRoot && !file.Within(dir, j.home()) {
			j.places.scratch = append(j.places.scratch, dir)
		}
	}
	return j.places.scratch
}

var executable = sync.OnceValue(func() string {
	path, _ := os.Executable()
	return path
})

// ownFiles lists Gatepost's settings, state and binary, in their default and
// overridden places, both as named and as they resolve.
func (j *judge) ownFiles() []string {
	if j.places.own != nil {
		return j.places.own
	}
	d, standard := j.view.Dirs, file.DefaultDirs(j.view.Dirs.Home)
	named := []string{d.Config, standard.Config, d.State, standard.State, d.Managed, d.Settings(), j.engine.ws.SettingsFile(), executable()}
	for _, path := range slices.Compact(append(named, j.view.SettingsElsewhere()...)) {
		if filepath.IsAbs(path) {
			j.places.own = slices.Compact(append(j.places.own, path, file.RealOr(path)))
		}
	}
	return j.places.own
}

// show names a path for a person: from the root or the home directory where it can.
func (j *judge) show(path string) string { return display.Path(path, j.view.Top, j.view.Dirs.Home) }
