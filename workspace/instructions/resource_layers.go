package instructions

import (
	"os"
	"path/filepath"
	"slices"

	"gatepost/workspace/file"
)

const (
	userLayer    = "user"
	parentLayer  = "parent"
	projectLayer = "project"
)

// layer is a folder that holds skills, commands and agents folders.
type layer struct {
	name, dir string
	// fences are the real folders that a link may lead into.
	fences []string
}

// layers returns the layers, the one that wins first.
func (s *Scope) layers() []layer {
	folders := []string{".gatepost"}
	if s.Foreign {
		folders = append(folders, ".agents", ".claude")
	}
	var layers []layer
	if s.Top != s.Dirs.Home {
		for _, folder := range folders {
			layers = append(layers, layer{projectLayer, filepath.Join(s.Top, folder), []string{s.Top}})
		}
	}
	parents := s.parents()
	for _, dir := range parents {
		for _, folder := range folders {
			layers = append(layers, layer{parentLayer, filepath.Join(dir, folder), parents[len(parents)-1:]})
		}
	}

	if s.NoProject {
		layers = nil
	}

	// The user's folders may be links, into a dotfiles repository for instance.
	dirs := []string{s.Dirs.Config}
	for _, folder := range folders {
		dirs = append(dirs, filepath.Join(s.Dirs.Home, folder))
	}
	var fences []string
	for _, dir := range dirs {
		for _, sub := range []string{".", "skills", "commands", "agents"} {
			if real, err := file.Real(filepath.Join(dir, sub)); err == nil {
				fences = append(fences, real)
			}
		}
	}
	for i, dir := range dirs {
		if !slices.Contains(dirs[:i], dir) {
			layers = append(layers, layer{userLayer, dir, fences})
		}
	}
	return layers
}

// parents returns the folders above Top in its repository, nearest first.
// There are none outside a repository, or if the walk would reach the home.
func (s *Scope) parents() []string {
	var dirs []string
	for dir := s.Top; dir != s.Dirs.Home && dir != filepath.Dir(dir); {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return nil
}

// ranked returns the layers that give a kind, the one that wins first. An
// untrusted project's agent may narrow, but never displaces one of the user's.
func (s *Scope) ranked(kind Kind, layers []layer) []layer {
	layers = slices.DeleteFunc(slices.Clone(layers), func(l layer) bool {
		return kind != Skill && filepath.Base(l.dir) == ".agents"
	})
	if kind == Agent && !s.Trusted {
		users := slices.IndexFunc(layers, func(l layer) bool { return l.name == userLayer })
		return slices.Concat(layers[users:], layers[:users])
	}
	return layers
}

func (l layer) holds(real string) bool {
	return slices.ContainsFunc(l.fences, func(fence string) bool { return file.Within(fence, real) })
}
