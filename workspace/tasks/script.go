package tasks

import (
	"path/filepath"
	"regexp"
	"strings"

	"gatepost/workspace/file"
)

// maxScript keeps out generated scripts, such as those of autoconf.
const maxScript = 64 << 10

// ShellScript returns the text of a shell script, with $0 for its own path and
// its settings at their defaults.
// byShell says that a shell runs the file if it has no #! line. It reports false
// for other code, and for a file that is missing or larger than 64 KiB.
func ShellScript(path string, byShell bool) (text string, ok bool) {
	if !byShell && filepath.Ext(path) != ".sh" {
		return "", false
	}
	text, err := file.ReadText(path, maxScript)
	if err != nil || strings.Contains(text, unknown) {
		return "", false
	}
	text = strings.ReplaceAll(text, "\r\n", "\n") // a lone CR ends no line for a shell
	first, _, _ := strings.Cut(text, "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok && !isShell(strings.Fields(interpreter)) {
		return "", false
	}
	return withDefaults(withOwnPath(text)), true
}

// withOwnPath spells the usual ways in which a script finds itself with a plain $0.
func withOwnPath(text string) string {
	text = strings.NewReplacer("${BASH_SOURCE[0]}", "${0}", "${BASH_SOURCE}", "${0}", "$BASH_SOURCE", "${0}", "${BASH_SOURCE[0]:-$0}", "${0}",
		`dirname -- "`, `dirname "`, `cd -- "`, `cd "`).Replace(text)
	text = regexp.MustCompile(`\s*[&2]?>\s*/dev/null(?: 2>&1)? && pwd`).ReplaceAllLiteralString(text, " && pwd")
	return regexp.MustCompile(`\$\(\s*(?:readlink -f|realpath) (?:-- )?"\$\{?0\}?"\s*\)`).ReplaceAllLiteralString(text, "${0}")
}

// withDefaults takes each line NAME=${NAME:-DEFAULT} to set the default, as ?= does in a makefile.
func withDefaults(text string) string {
	assignment := regexp.MustCompile(`(?m)^([A-Z_]+)="?\$\{([A-Z_]+):-([\w./$-]+)\}"?$`)
	return assignment.ReplaceAllStringFunc(text, func(line string) string {
		match := assignment.FindStringSubmatch(line)
		if match[1] != match[2] {
			return line
		}
		return match[1] + `="` + match[3] + `"`
	})
}
