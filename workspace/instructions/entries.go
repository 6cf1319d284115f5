package instructions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// Limits on the work of one glob.
const (
	maxWalked       = 50_000
	maxMatches      = 1_000
	maxAlternatives = 256
)

// entries loads what the instructions setting names. Remote ones come last.
func (l *loader) entries() {
	for _, e := range l.Entries {
		if !isURL(e.Pattern) {
			l.local(e)
		}
	}
	for _, e := range l.Entries {
		if isURL(e.Pattern) {
			l.remote(e)
		}
	}
}

func (l *loader) local(e Entry) {
	base, pattern := filepath.Clean(l.Dirs.Expand(e.Pattern)), "."
	if strings.ContainsAny(e.Pattern, "*?[{") {
		base, pattern = doublestar.SplitPattern(filepath.ToSlash(e.Pattern))
		base = filepath.Clean(l.Dirs.Expand(base))
	}
	fence, relative := "", !filepath.IsAbs(base)
	if relative {
		base = filepath.Join(l.Top, base)
	}
	if e.Project {
		fence = l.Top
	}
	if l.noProject && (relative || e.Project) {
		return
	}
	if pattern == "." {
		l.set.Watch = append(l.set.Watch, base)
		// The user's relative entry serves every project, and few have the file.
		if e.Project || !relative || l.stamp(base) != missing {
			l.file(request{base, Setting, fence, e.At})
		}
		return
	}
	if real, err := file.Real(base); e.Project && (err != nil || !file.Within(fence, real)) {
		l.problem(e.At, "this instructions entry is not loaded: it is outside the project")
		return
	}
	l.set.WatchDirs = append(l.set.WatchDirs, base)
	matches, err := glob(base, pattern)
	if err != nil {
		l.problem(e.At, "this instructions entry is not loaded in full: %v", err)
	}
	for _, match := range matches {
		l.set.WatchDirs = append(l.set.WatchDirs, filepath.Dir(match))
		l.file(request{match, Setting, fence, e.At})
	}
}

// glob returns the sorted files under base that match, and those found so far
// with an error. Wildcards enter no link, .git or node_modules.
func glob(base, pattern string) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, errors.New("it is not a valid glob")
	}
	if alternatives(pattern) > maxAlternatives {
		return nil, errors.New("its braces spell out more than " + display.Number(maxAlternatives) + " alternatives")
	}
	var matches []string
	tree := &boundedTree{FS: os.DirFS(base)}
	err := doublestar.GlobWalk(tree, pattern, func(path string, _ fs.DirEntry) error {
		if len(matches) == maxMatches {
			return errors.New("it matches more than " + display.Number(maxMatches) + " files")
		}
		matches = append(matches, filepath.Join(base, path))
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if tree.walked > maxWalked {
		err = errors.New("it searches more than " + display.Number(maxWalked) + " entries; start it in a subfolder")
	}
	slices.Sort(matches)
	return matches, err
}

// alternatives is an upper bound on the patterns that braces spell out.
func alternatives(pattern string) int {
	product := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		product *= 1 + strings.Count(group, ",")
		if product > maxAlternatives {
			break
		}
	}
	return product
}

// boundedTree lists nothing more once maxWalked entries have been listed.
type boundedTree struct {
	fs.FS
	walked int
}

func (t *boundedTree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.FS, name) }

func (t *boundedTree) ReadDir(name string) ([]fs.DirEntry, error) {
	if t.walked > maxWalked {
		return nil, nil
	}
	entries, err := fs.ReadDir(t.FS, name)
	t.walked += len(entries)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || e.Name() == "node_modules"
	}), err
}
