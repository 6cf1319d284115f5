package instructions

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Limits on reading one folder of one layer.
const (
	maxResourceDepth = 8
	maxEntries       = 5_000
)

// resourceWalk is one pass over a layer's folder for one kind.
type resourceWalk struct {
	*resourceLoader
	kind    Kind
	layer   layer
	top     string
	visited map[string]bool
	entries int
	yield   func(*Resource) bool
}

// scan yields a layer's resources of one kind, in the order of their paths.
func (r *resourceLoader) scan(kind Kind, l layer) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		w := &resourceWalk{resourceLoader: r, kind: kind, layer: l, top: filepath.Join(l.dir, string(kind)+"s"), visited: map[string]bool{}, yield: yield}
		r.set.WatchDirs = append(r.set.WatchDirs, w.top)
		if _, err := os.Lstat(w.top); file.Missing(err) {
			return
		}
		if real, ok := w.follow(w.top); ok {
			w.folder(w.top, real, 0)
		}
	}
}

// follow resolves a path that may hold links, which must stay in the layer.
func (w *resourceWalk) follow(path string) (real string, ok bool) {
	real, err := file.Real(path)
	if err == nil {
		_, err = os.Lstat(real)
	}
	switch {
	case err != nil:
		w.fail(path, err)
	case !w.layer.holds(real) && w.layer.name == userLayer:
		w.fail(path, errors.New("the link leads out of your resource folders"))
	case !w.layer.holds(real):
		w.fail(path, errors.New("the link leads out of the project"))
	default:
		return real, true
	}
	return "", false
}

func (w *resourceWalk) fail(path string, err error) {
	w.reject(start(path), "%v", file.Cause(err))
}

// folder walks one directory, and reports whether to go on.
func (w *resourceWalk) folder(path, real string, depth int) bool {
	if w.visited[real] {
		w.fail(path, errors.New("the link leads to a folder that is already read"))
		return true
	}
	if depth > maxResourceDepth {
		w.reject(start(path), "folders nest %d deep at most", maxResourceDepth)
		return true
	}
	w.visited[real] = true
	w.set.WatchDirs = append(w.set.WatchDirs, path, real)
	entries, err := os.ReadDir(real)
	if err != nil {
		w.fail(path, err)
		return true
	}
	if w.kind == Skill && depth > 0 {
		// What else a skill's folder holds belongs to that skill.
		if i := slices.IndexFunc(entries, isSkillFile); i >= 0 {
			entries = entries[i : i+1]
		}
	}
	for _, entry := range entries {
		w.entries++
		if w.entries > maxEntries {
			w.problem(start(w.top), "not read in full: the limit is %d entries", maxEntries)
			return false
		}
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "node_modules" {
			continue
		}
		if !w.entry(entry, filepath.Join(path, name), filepath.Join(real, name), depth) {
			return false
		}
	}
	return true
}

func isSkillFile(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }

func (w *resourceWalk) entry(entry fs.DirEntry, path, real string, depth int) bool {
	isDir := entry.IsDir()
	if entry.Type()&fs.ModeSymlink != 0 {
		var ok bool
		real, ok = w.follow(path)
		if !ok {
			return true
		}
		info, err := os.Stat(real)
		isDir = err == nil && info.IsDir()
		w.set.WatchDirs = append(w.set.WatchDirs, filepath.Dir(real))
		if !isDir && w.Secret(real) {
			w.fail(path, errors.New("the link leads to a secret or denied file"))
			return true
		}
	}
	stem := strings.TrimPrefix(filepath.ToSlash(strings.TrimSuffix(path, filepath.Ext(path))[len(w.top):]), "/")
	switch {
	case isDir:
		return w.folder(path, real, depth+1)
	case !strings.EqualFold(filepath.Ext(path), ".md"):
		return true
	case w.kind == Command:
		return w.file(path, real, strings.ReplaceAll(stem, "/", ":"))
	case w.kind == Agent && !strings.EqualFold(entry.Name(), "README.md"):
		return w.file(path, real, filepath.Base(stem))
	case w.kind == Skill && isSkillFile(entry) && depth > 0:
		return w.file(path, real, filepath.Base(filepath.Dir(path)))
	}
	return true
}

// file reads one resource, called name unless it says otherwise.
func (w *resourceWalk) file(path, real, name string) bool {
	text, err := w.readText(real)
	if err != nil {
		w.fail(path, err)
		return true
	}
	if w.wanted != "" && !strings.EqualFold(name, w.wanted) && !mayDeclareName(text, w.wanted) {
		return true
	}
	found := &Resource{Kind: w.kind, Name: name, Path: path, Layer: w.layer.name, real: real, claude: filepath.Base(w.layer.dir) == ".claude"}
	return !w.parse(found, text) || w.yield(found)
}

// mayDeclareName reports, without parsing it, whether the frontmatter of text
// could hold a lower-case name. An escape could spell any name.
func mayDeclareName(text, name string) bool {
	front, _, _, _ := splitFrontmatter(file.UnixLines(text))
	return strings.Contains(strings.ToLower(front), name) || strings.Contains(front, `\`)
}
