package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Obstacle is a setting of an agent that keeps a registered hook from running.
type Obstacle struct{ Problem, Fix string }

// Obstacles lists what would keep an agent from running the hook in a project.
// Files that cannot be read are passed over.
func Obstacles(dirs file.Dirs, project, name string, r *Registration) []Obstacle {
	d := Named(name)
	var found []Obstacle
	for _, s := range d.Hooks.Switches {
		var paths []string
		if s.InHookFile {
			paths = append(paths, r.File)
		}
		for _, place := range s.Files {
			paths = append(paths, d.Path(place, dirs.Home, project))
		}
		for _, path := range slices.Compact(paths) {
			if s.isSetIn(readSettings(path)) {
				found = append(found, Obstacle{fmt.Sprintf("%s switches hooks off with %s = %t.", path, s.Key, s.Value), "Remove that setting."})
			}
		}
	}
	if d.Hooks.Obstacles != nil {
		found = append(found, d.Hooks.Obstacles(dirs, project, r)...)
	}
	return found
}

// isSetIn takes the dotted key both as one name and as a path of names.
func (s Switch) isSetIn(root object) bool {
	return root[s.Key] == s.Value || lookup(root, strings.Split(s.Key, ".")...) == s.Value
}

// settings reads the settings file at one of the descriptor's places.
func (d *Descriptor) settings(place string, dirs file.Dirs, project string) object {
	return readSettings(d.Path(place, dirs.Home, project))
}

// readSettings reads JSON or TOML. A file that cannot be read has no settings.
func readSettings(path string) object {
	text, _ := readText(path)
	read := parse
	if filepath.Ext(path) == ".toml" {
		read = parseTOML
	}
	root, _ := read(text)
	return root
}
