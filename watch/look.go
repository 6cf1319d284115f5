package watch

import (
	"io/fs"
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
			into[path], found = true, true
		}
	}
	for path := range before {
		if _, ok := now[path]; !ok {
			into[path], found = true, true
		}
	}
	return found
}

// look is one pass over the targets. It opens no file. Its sets hold real paths.
type look struct {
	states  map[target]state
	folders map[string]fs.FileInfo // to be watched
	names   map[string]bool        // an event on one of these matters
	inTree  map[string]bool        // and so does one in these folders
	cut     []string               // trees that are past a limit

	links map[string]string // what each path was found to point to, if anything
	room  int               // entries left for the current tree
}

func newLook() *look {
	return &look{states: map[target]state{}, folders: map[string]fs.FileInfo{}, names: map[string]bool{}, inTree: map[string]bool{}, links: map[string]string{}}
}

func (l *look) add(root string, targets Targets) {
	for i, path := range slices.Concat(targets.Files, targets.Trees) {
		t := target{path, i >= len(targets.Files)}
		if l.states[t] != nil {
			continue
		}
		l.states[t], l.room = state{}, maxEntries
		real := l.resolve(path)
		// A watch does not see a folder further up being moved away.
		for dir := filepath.Dir(real); file.Within(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			l.watch(dir)
		}
		if !l.visit(t, path, real, nil) {
			l.cut = append(l.cut, path)
		}
	}
}

// resolve returns the real form of path, or "" for a loop. It watches each link
// on the way, and the nearest folder that exists.
func (l *look) resolve(path string) string {
	real, err := file.RealWith(path, func(step string) (string, bool) {
		to, known := l.links[step]
		if !known {
			to, _ = file.Readlink(step)
			l.links[step], l.names[step] = to, true
		}
		if to != "" {
			l.watch(filepath.Dir(step))
		}
		return to, to != ""
	})
	if err != nil {
		return ""
	}
	for step := real; step != filepath.Dir(step); step = filepath.Dir(step) {
		l.names[step] = true
		if l.watch(filepath.Dir(step)) {
			break
		}
	}
	return real
}

// watch reports whether dir is a folder.
func (l *look) watch(dir string) bool {
	if l.folders[dir] == nil {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			l.folders[dir] = info
		}
	}
	return l.folders[dir] != nil
}

// visit records path and, for a tree, what is below it. above holds the real
// folders that lead to it. It reports false if a limit left something out.
func (l *look) visit(t target, path, real string, above []string) (whole bool) {
	info, err := os.Lstat(real)
	switch {
	case real == "":
		l.states[t][path] = version{real: path}
		return true
	case err != nil:
		return true
	case !info.IsDir():
		l.states[t][path] = version{real, file.StampOf(real)}
		return true
	}
	l.states[t][path] = (version{real: real})
	if !t.tree || slices.Contains(above, real) {
		return true
	} else if len(above) >= maxLevels {
		return false
	}
	l.folders[real], l.inTree[real], whole = info, true, true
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
		l.room--
		if l.room < 0 {
			return false
		}
		child := filepath.Join(real, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			child = l.resolve(child)
		}
		whole = l.visit(t, filepath.Join(path, entry.Name()), child, append(above, real)) && whole
	}
	return whole
}
