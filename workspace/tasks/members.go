package tasks

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// Member is a package of a JavaScript workspace.
type Member struct{ Name, Dir string }

// Members returns the packages of the npm, pnpm, Yarn or Bun workspace at or
// above realDir, sorted by directory and without its root. It returns all of
// them or none.
func Members(realDir string) []Member {
	s := newSearch("")
	for dir := range upward(realDir) {
		if patterns := workspacePatterns(s, dir); len(patterns) > 0 || s.task.Unreadable {
			return members(s, dir, patterns)
		}
	}
	return nil
}

func workspacePatterns(s *search, dir string) []string {
	var list struct {
		Packages []string `json:"packages" yaml:"packages"`
	}
	if text, ok := s.read(filepath.Join(dir, "pnpm-workspace.yaml")); ok && yaml.Unmarshal([]byte(text), &list) != nil {
		s.fail()
	}
	m, _ := readManifest(s, filepath.Join(dir, "package.json"))
	if len(list.Packages) == 0 && !decodeJSON(m.Workspaces, &list.Packages) {
		decodeJSON(m.Workspaces, &list)
	}
	return list.Packages
}

func members(s *search, root string, patterns []string) []Member {
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if strings.Count(pattern, ",") > 16 || strings.Contains(pattern, "..") {
			return nil
		}
		matches, err := doublestar.Glob(sourceTree{os.DirFS(root), s}, path.Join(pattern, "package.json"))
		if err != nil {
			return nil
		}
		for _, match := range matches {
			chosen[match] = !negated && match != "package.json"
		}
	}
	var found []Member
	for match, ok := range chosen {
		file, own := filepath.Join(root, match), newSearch("")
		if ok {
			member := Member{Dir: filepath.Dir(file)}
			m, _ := readManifest(own, file)
			decodeJSON(m.Name, &member.Name)
			found = append(found, member)
		}
	}
	if s.task.Unreadable {
		return nil
	}
	slices.SortFunc(found, func(a, b Member) int { return strings.Compare(a.Dir, b.Dir) })
	return found
}

// sourceTree hides installed packages from a glob, and ends it with the budget.
type sourceTree struct {
	fs.FS
	s *search
}

func (t sourceTree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.FS, name) }

func (t sourceTree) ReadDir(name string) ([]fs.DirEntry, error) {
	if !t.s.spend(diskCost) {
		return nil, nil
	}
	entries, err := fs.ReadDir(t.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "node_modules" || e.Name() == ".git" }), err
}
