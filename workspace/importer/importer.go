// Package importer turns other tools' permission settings into Gatepost's.
// What cannot be carried over exactly is made stricter or left out, and listed.
package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// source is a tool whose settings can be imported.
type source struct {
	name string
	// files returns where it keeps them, the lowest in precedence first.
	files func(dirs file.Dirs, root string) []sourceFile
	read  func(r *reader, text string) error
	// finish, if set, runs once all the files are read.
	finish func(r *reader)
}

// sourceFile is one settings file of a source.
type sourceFile struct {
	path string
	// root is the project that the file belongs to; empty for the user's own.
	root string
}

func (f sourceFile) is(extension string) bool {
	return strings.EqualFold(filepath.Ext(f.path), extension)
}

func sources() []source {
	return []source{
		{"claude", claudeFiles, readClaude, nil},
		{"codex", codexFiles, readCodex, nil},
		{"gemini", geminiFiles, readGemini, finishGemini},
		{"opencode", openCodeFiles, readOpenCode, nil},
		{"mendcode", mendCodeFiles, readMendCode, nil},
		{"packetcode", packetCodeFiles, readPacketCode, nil},
		{"mew", mewFiles, readMew, nil},
		{"vixl", vixlFiles, readVixl, nil},
		{"ignore", ignoreFiles, readIgnore, nil},
	}
}

// Names lists what can be imported.
func Names() []string {
	var names []string
	for _, s := range sources() {
		names = append(names, s.name)
	}
	return names
}

// Detect names the sources that have something to import, for the user or
// for the project at root, which may be empty.
func Detect(dirs file.Dirs, root string) []string {
	var names []string
	for _, s := range sources() {
		r := s.load(&Options{Dirs: dirs, Root: root, Trusted: true})
		if len(r.rules)+len(r.items) > 0 {
			names = append(names, s.name)
		}
	}
	return names
}

func lookUp(name string) (source, error) {
	all := sources()
	if i := slices.IndexFunc(all, func(s source) bool { return s.name == strings.ToLower(name) }); i >= 0 {
		return all[i], nil
	}
	return source{}, fmt.Errorf("cannot import from %q; the sources are %s", name, strings.Join(Names(), ", "))
}

// userFiles and projectFiles expand names, which may hold a *, under a folder.
func userFiles(dir string, names ...string) []sourceFile { return filesIn(dir, "", names) }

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
