// Package importer turns other tools' permission settings into Gatepost's.
// What cannot be carried over exactly is made stricter or left out, and listed.
package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// source says how to read one tool's settings. Each tool's file registers its own.
type source struct {
	name string
	// order places it in lists and reports, the lowest first.
	order int
	// files returns where the tool keeps its settings, the lowest in precedence first.
	files func(dirs file.Dirs, root string) []sourceFile
	// read imports one of the files. It is nil for a tool that cannot be imported.
	read func(r *reader, text string) error
	// finish, if set, runs once an import has read all the files.
	finish func(r *reader)
	// readRestrictions reads one of the files for Restrictions. It is nil for a
	// tool whose rules no hook can override.
	readRestrictions func(r *reader, text string) error
	// ignoreFile names the file, at a project's root, that lists what the tool must not read.
	ignoreFile string
}

// registered holds the sources in no particular order.
var registered []*source

// register adds a source. It runs at the start of every hook, so it only appends.
func register(s *source) *source {
	registered = append(registered, s)
	return s
}

// allSources returns the registered sources in their order.
func allSources() []*source {
	return slices.SortedFunc(slices.Values(registered), func(a, b *source) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.name, b.name))
	})
}

// importable returns the sources that can be imported, in their order.
func importable() []*source {
	return slices.DeleteFunc(allSources(), func(s *source) bool { return s.read == nil })
}

// sourceFile is one settings file of a source.
type sourceFile struct {
	path string
	// root is the project that the file belongs to; empty for the user's own.
	root string
}

func (f sourceFile) hasExtension(extension string) bool {
	return strings.EqualFold(filepath.Ext(f.path), extension)
}

// Names lists what can be imported.
func Names() []string {
	var names []string
	for _, s := range importable() {
		names = append(names, s.name)
	}
	return names
}

// Detect names the sources that have something to import, for the user or
// for the project at root, which may be empty.
func Detect(dirs file.Dirs, root string) []string {
	var names []string
	for _, s := range importable() {
		r := s.load(&Options{Dirs: dirs, Root: root, Trusted: true})
		if len(r.rules)+len(r.items) > 0 {
			names = append(names, s.name)
		}
	}
	return names
}

func lookUp(name string) (*source, error) {
	for _, s := range importable() {
		if s.name == strings.ToLower(name) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("cannot import from %q; the sources are %s", name, strings.Join(Names(), ", "))
}

// userFiles expands names, which may hold a *, in a folder of the user's.
func userFiles(dir string, names ...string) []sourceFile { return filesIn(dir, "", names) }

// projectFiles is userFiles for the project at root, which may be empty.
func projectFiles(root string, names ...string) []sourceFile {
	if root == "" {
		return nil
	}
	return filesIn(root, root, names)
}

func filesIn(dir, root string, names []string) []sourceFile {
	var files []sourceFile
	for _, name := range names {
		folder, pattern := filepath.Split(filepath.Join(dir, name))
		if !strings.Contains(pattern, "*") {
			files = append(files, sourceFile{folder + pattern, root})
			continue
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if ok, _ := filepath.Match(pattern, entry.Name()); ok {
				files = append(files, sourceFile{folder + entry.Name(), root})
			}
		}
	}
	return files
}
