package importer

import (
	"strings"

	"gatepost/workspace/file"
)

var _ = register(&source{name: "ignore", order: 1000, files: ignorePaths, read: readIgnore})

// IgnoreFiles lists the names of the files that the source "ignore" reads.
func IgnoreFiles() []string {
	var names []string
	for _, s := range allSources() {
		if s.ignoreFile != "" {
			names = append(names, s.ignoreFile)
		}
	}
	return append(names, ".aiignore")
}

func ignorePaths(_ file.Dirs, root string) []sourceFile {
	return projectFiles(root, IgnoreFiles()...)
}

// readIgnore denies reading and editing what a gitignore-style file lists.
func readIgnore(r *reader, text string) error {
	r.firm = true
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		r.entry = line
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '!' {
			r.drop("an exception is not imported, so what it excepts stays denied")
			continue
		}
		for _, tool := range []string{"read", "edit"} {
			r.glob(tool, deny, ignoreGlob(line, true))
		}
	}
	return nil
}
