package git

import (
	"path/filepath"
	"slices"
	"strings"
)

// symbolicRef returns the ref that name points to in the git directory dir, or
// "" if it is missing or not symbolic.
func (r *Repo) symbolicRef(dir, name string) (string, error) {
	if r.usesReftable() {
		return reftableTarget(dir, name)
	}
	ref, _ := readHead(filepath.Join(dir, filepath.Dir(name)))
	return ref, nil
}

// Branch returns the short name of the current branch, or "" when HEAD is
// detached or cannot be read.
func (r *Repo) Branch() string {
	if r.Dir == "" {
		return ""
	}
	ref, _ := r.symbolicRef(r.Dir, "HEAD")
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return name
	}
	return ""
}

// Remotes returns the names of the configured remotes.
func (r *Repo) Remotes() []string {
	var names []string
	for _, s := range r.Config() {
		if s.Section == "remote" && s.Name == "url" && s.Subsection != "" && !slices.Contains(names, s.Subsection) {
			names = append(names, s.Subsection)
		}
	}
	return names
}

// usualDefaults are the names that a default branch commonly has.
const usualDefaults = "main master trunk develop development devel dev default mainline next canary stable production"

// MayBeDefault reports whether a branch could be the default one of any remote.
// Where a remote's HEAD was never fetched, the usual names count. It is true
// when the refs cannot be read.
func (r *Repo) MayBeDefault(branch string) bool {
	if r.Common == "" {
		return true
	}
	remotes := r.Remotes()
	allKnown := len(remotes) > 0
	for _, remote := range remotes {
		prefix := "refs/remotes/" + remote + "/"
		ref, err := r.symbolicRef(r.Common, prefix+"HEAD")
		if err != nil || ref == prefix+branch {
			return true
		}
		allKnown = allKnown && ref != ""
	}
	if allKnown {
		return false
	}
	initial, _ := append(UserConfig(), r.Config()...).Get("init", "", "defaultbranch")
	return branch == initial.Value || slices.Contains(strings.Fields(usualDefaults), branch)
}
