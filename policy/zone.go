package policy

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"gatepost/policy/places"
	"gatepost/workspace/file"
)

// zone says how far inside a path is.
type zone uint8

const (
	outside zone = iota
	inReadable
	inScratch
	inExtra
	inRoot
)

// zones holds the real paths of the places that a call is judged by, each
// resolved when first needed.
type zones struct {
	home    string
	scratch []string
	own     []string
}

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
	s := j.view.Settings
	if within(j.view.Roots, real) { // Holder would first list the worktrees
		return inRoot
	} else if _, ok := j.view.Holder(real); ok {
		return inRoot
	}
	switch {
	case within(s.AdditionalDirectories, real) || within(j.session.Directories, real):
		return inExtra
	case j.isScratch(real):
		return inScratch
	case within(s.ReadableDirectories, real) || j.agentReadable(real),
		slices.Contains(s.Presets, dependencySources) && j.trusted(j.view) && places.DependencySource(j.fromHome(real)):
		return inReadable
	}
	return outside
}

// isScratch reports whether a real path is the user's own in a temporary
// directory that holds neither a root nor the home directory.
func (j *judge) isScratch(real string) bool {
	if within(j.view.Roots, real) {
		return false
	}
	if j.places.scratch == nil {
		j.places.scratch = []string{}
		for _, dir := range slices.Compact([]string{j.view.Dirs.Temp, "/tmp"}) {
			dir = file.RealOr(dir)
			if !file.Within(dir, j.home()) && !slices.ContainsFunc(j.view.Roots, func(root string) bool { return file.Within(dir, root) }) {
				j.places.scratch = append(j.places.scratch, dir)
			}
		}
	}
	return slices.ContainsFunc(j.places.scratch, func(dir string) bool { return file.Within(dir, real) && file.Owned(dir, real) })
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
func (j *judge) show(path string) string {
	if rel, ok := file.Rel(j.view.Top, path); ok && rel != "" {
		return rel
	} else if rel, ok := file.Rel(j.view.Dirs.Home, path); ok && rel != "" {
		return "~" + file.Sep + rel
	}
	return path
}
