package instructions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// link is one directory of a chain, and the folder its file may not leave.
type link struct{ dir, fence string }

// chain returns the directories from the project's root down to dir.
func (s *Scope) chain(dir string) []link {
	root, marked := s.root(dir)
	var links []link
	for d := dir; ; d = filepath.Dir(d) {
		switch {
		case marked && !file.Within(root, s.Dirs.Home):
			links = append(links, link{d, root})
		case file.Within(s.Top, d):
			links = append(links, link{d, s.Top})
		default:
			links = append(links, link{d, d})
		}
		if d == root {
			slices.Reverse(links)
			return links
		}
	}
}

// root finds the nearest marked directory. With none it is the home or the
// workspace root, whichever holds dir. The walk never reaches the file system's root.
func (s *Scope) root(dir string) (root string, marked bool) {
	if len(s.Markers) == 0 {
		return dir, false
	}
	root = dir
	for d := dir; d != filepath.Dir(d); d = filepath.Dir(d) {
		for _, marker := range s.Markers {
			if _, err := os.Lstat(filepath.Join(d, marker)); err == nil {
				return d, true
			}
		}
		switch d {
		case s.Dirs.Home:
			return d, false
		case s.Top:
			root = d
		}
	}
	return root, false
}

// names lists the file names that count in a directory, the winner first.
func (s *Scope) names() []string {
	names := []string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "CONTEXT.md"}
	for _, name := range s.Fallbacks {
		if name != "" && !strings.ContainsAny(name, `/\`) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// claudeFile is the other place where Claude Code looks for a folder's CLAUDE.md.
const claudeFile = ".claude/CLAUDE.md"

// globalNames are the names that count in the user's own folder.
func globalNames() []string { return []string{"AGENTS.override.md", "AGENTS.md"} }

// present returns the paths of those names that dir holds. A broken link
// counts, so that it gets reported.
func (s *Scope) present(dir string, names []string) []string {
	var found []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, unsaved := s.Buffers[path]; unsaved {
			found = append(found, path)
		} else if _, err := os.Lstat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}
