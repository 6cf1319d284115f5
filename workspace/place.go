package workspace

import (
	"path/filepath"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// place says where a directory is among repositories. All paths are real.
type place struct {
	// top is the directory, and root the same one in the main checkout. They
	// differ in a verified worktree.
	top, root string
	// checkout is the top of the enclosing work tree, and repo that of the main
	// checkout. Both are empty outside a repository.
	checkout, repo string
}

// Canonical returns the path under which trust and saved rules for dir are
// stored: its real form, moved from a verified worktree to the main checkout.
func Canonical(dir string) string { return locate(realPath(dir)).root }

// realPath falls back on the absolute path where links cannot be followed.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = file.Abs(path)
	}
	if real, err := file.Real(path); err == nil {
		return real
	}
	return filepath.Clean(path)
}

func locate(real string) place {
	repo := enclosing(real)
	if repo == nil {
		return place{top: real, root: real}
	}
	return place{top: real, root: rebase(real, repo.Top, repo.MainTop()), checkout: repo.Top, repo: repo.MainTop()}
}

// enclosing looks past submodules, and past git directories that a project's
// own files could have planted, to the repository that they belong to.
func enclosing(real string) *git.Repo {
	repo := git.Find(real)
	for repo != nil && repo.Kind == git.Submodule {
		repo = repo.Super
	}
	if repo != nil && repo.Kind == git.Foreign && filepath.Dir(repo.Top) != repo.Top {
		if outer := enclosing(filepath.Dir(repo.Top)); outer != nil {
			return outer
		}
	}
	return repo
}

// rebase moves a path that lies in from to the same spot in to.
func rebase(path, from, to string) string {
	if from == to {
		return path
	}
	return filepath.Join(to, strings.TrimPrefix(path, from))
}

// up returns the place of root, a directory that holds p.root within p.repo.
func (p place) up(root string) place {
	p.top = rebase(root, p.repo, p.checkout)
	p.root = root
	return p
}
