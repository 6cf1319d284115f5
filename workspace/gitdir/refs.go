package gitdir

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/internal/disk"
	"gatepost/workspace/textfile"
)

// Branch returns the short name of the current branch, or "" when HEAD is
// detached or the refs are not stored as files.
func (r *Repo) Branch() string {
	if r.Dir == "" {
		return ""
	}
	ref, _ := head(r.Dir)
	if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && name != ".invalid" {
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

// DefaultBranch returns the branch that a remote's HEAD names (origin's first),
// or else the first of main, master and trunk that exists, or else "".
func (r *Repo) DefaultBranch() string {
	if r.Common == "" {
		return ""
	}
	for _, remote := range append([]string{"origin"}, r.Remotes()...) {
		ref, _ := head(filepath.Join(r.Common, "refs", "remotes", remote))
		if name, ok := strings.CutPrefix(ref, "refs/remotes/"+remote+"/"); ok {
			return name
		}
	}
	packed, _, _ := textfile.ReadBytes(filepath.Join(r.Common, "packed-refs"), 64<<20)
	for _, prefix := range [...]string{"refs/remotes/origin/", "refs/heads/"} {
		for _, name := range [...]string{"main", "master", "trunk"} {
			st, err := disk.Lstat(filepath.Join(r.Common, prefix+name))
			if err == nil && !st.Mode.IsDir() || bytes.Contains(packed, []byte(" "+prefix+name+"\n")) {
				return name
			}
		}
	}
	return ""
}
