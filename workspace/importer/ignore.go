package importer

import (
	"strings"

	"gatepost/workspace/file"
)

func ignoreFiles(_ file.Dirs, root string) []sourceFile {
	return projectFiles(root, ".cursorignore", ".geminiignore", ".aiignore")
}

// readIgnore denies reading and editing what a gitignore-style file lists.
func readIgnore(r *reader, text string) error {
	r.firm = true
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		r.entry = line
		if line == "" || line[0] == '#' {
			continue
		} else if line[0] == '!' {
			r.drop("an exception is not imported, so what it excepts stays denied")
			continue
		}
		for _, tool := range []string{"read", "edit"} {
			r.glob(tool, deny, ignoreGlob(line, true))
		}
	}
	return nil
}
