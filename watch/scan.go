package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Limits for one tree.
const (
	maxEntries = 10_000
	maxLevels  = 10
)

type target struct {
	path string
	tree bool
}

// state holds what exists of one target, by logical path.
type state map[string]version

type version struct {
	real  string
	stamp file.Stamp // zero for a folder
}

// differences adds to into the paths that differ from before. written holds real
// paths, since two quick writes can leave the same stamp.
func (now state) differences(before state, written, into map[string]bool) (found bool) {
	for path, v := range now {
		if before[path] != v || written[v.real] && v.stamp != (file.Stamp{}) {
			into[path] = true
			found = true
		}
	}
	for path := range before {
		if _, ok := now[path]; !ok {
			into[path] = true
			found = true
		}
	}
	return found
}

// scan is one pass over the targets. It opens no file. Its sets hold real paths.
type scan struct {
	states  map[target]state
	folders map[string]fs.FileInfo // to be watched
	names   map[string]bool        // an event on one of these matters
	inTree  map[string]bool        // and so does one in these folders
	cut     []string               // trees that are past a limit

	links     map[string]string // what each path was found to point to, if anything
	remaining int               // entries left for the current tree
}

func newScan() *scan {
	return &scan{states: map[target]state{}, folders: map[string]fs.FileInfo{}, names: map[string]bool{}, inTree: map[string]bool{}, links: map[string]string{}}
}

func (s *scan) add(root string, targets Targets) {
	for i, path := range slices.Concat(targets.Files, targets.Trees) {
		t := target{path: path, tree: i >= len(targets.Files)}
		if s.states[t] != nil {
			continue
		}
		s.states[t] = state{}
		s.remaining = maxEntries
		real := s.resolve(path)
		// A watch does not see a folder further up being moved away.
		for dir := filepath.Dir(real); file.Within(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			s.watch(dir)
		}
		if !s.visit(t, path, real, nil) {
			s.cut = append(s.cut, path)
		}
	}
}

// resolve returns the real form of path, or "" for a loop. It watches each link
// on the way, and the nearest folder that exists.
func (s *scan) resolve(path string) string {
	real, err := file.RealWith(path, func(step string) (string, bool) {
		to, known := s.links[step]
		if !known {
			to, _ = file.Readlink(step)
			s.links[step] = to
			s.names[step] = true
		}
		if to != "" {
			s.watch(filepath.Dir(step))
		}
		return to, to != ""
	})
	if err != nil {
		return ""
	}
	for step := real; step != filepath.Dir(step); step = filepath.Dir(step) {
		s.names[step] = true
		if s.watch(filepath.Dir(step)) {
			break
		}
	}
	return real
}

// watch reports whether dir is a folder.
func (s *scan) watch(dir string) bool {
	if s.folders[dir] == nil {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			s.folders[dir] = info
		}
	}
	return s.folders[dir] != nil
}

// takeForeignFolders removes the folders that are neither in a tree nor Gatepost's
// own from those to be watched, and returns the names in them that matter.
func (s *scan) takeForeignFolders() (names []string) {
	foreign := func(dir string) bool {
		return !s.inTree[dir] && strings.TrimPrefix(filepath.Base(dir), ".") != "gatepost"
	}
	for name := range s.names {
		if dir := filepath.Dir(name); s.folders[dir] != nil && foreign(dir) {
			names = append(names, name)
		}
	}
	maps.DeleteFunc(s.folders, func(dir string, _ fs.FileInfo) bool { return foreign(dir) })
	return names
}

// visit records path and, for a tree, what is below it. above holds the real
// folders that lead to it. It reports false if a limit left something out.
func (s *scan) visit(t target, path, real string, above []string) (whole bool) {
	info, err := os.Lstat(real)
	switch {
	case real == "":
		s.states[t][path] = version{real: path}
		return true
	case err != nil:
		return true
	case !info.IsDir():
		s.states[t][path] = version{real, file.StampOf(real)}
		return true
	}
	s.states[t][path] = version{real: real}
	if !t.tree || slices.Contains(above, real) {
		return true
	}
	if len(above) >= maxLevels {
		return false
	}
	s.folders[real] = info
	s.inTree[real] = true
	whole = true
	dir, err := os.Open(real + string(filepath.Separator)) // the separator refuses a FIFO put in its place
	if err != nil {
		return true
	}
	entries, _ := dir.ReadDir(maxEntries + 1)
	_ = dir.Close()
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		if entry.Name() == ".git" || entry.Name() == "node_modules" {
			continue
		}
		s.remaining--
		if s.remaining < 0 {
			return false
		}
		child := filepath.Join(real, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			child = s.resolve(child)
		}
		whole = s.visit(t, filepath.Join(path, entry.Name()), child, append(above, real)) && whole
	}
	return whole
}
