package tasks

import (
	"path/filepath"
	"strings"

	"gatepost/workspace/textfile"
)

// maxScript keeps out generated scripts, such as those of autoconf.
const maxScript = 64 << 10

// ShellScript returns the text of a shell script, with $0 for its own path.
// byShell says that a shell runs the file if it has no #! line. It reports false
// for other code, and for a file that is missing or larger than 64 KiB.
func ShellScript(file string, byShell bool) (text string, ok bool) {
	if !byShell && filepath.Ext(file) != ".sh" {
		return "", false
	}
	text, err := textfile.Read(file, maxScript)
	if err != nil || strings.Contains(text, unknown) {
		return "", false
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	first, _, _ := strings.Cut(text, "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok && !isShell(strings.Fields(interpreter)) {
		return "", false
	}
	return strings.NewReplacer("${BASH_SOURCE[0]}", "${0}", "${BASH_SOURCE}", "${0}", "$BASH_SOURCE", "${0}", "${BASH_SOURCE[0]:-$0}", "${0}").Replace(text), true
}
