package instructions

import (
	"strconv"
	"strings"
	"unicode"

	"gatepost/workspace/display"
)

// maxNamed is how many left-out files the text names; Problems name them all.
const maxNamed = 20

// render joins the sources under headings, and names whatever was cut.
func render(sources []Source, leftOut []string) string {
	var b strings.Builder
	for _, s := range sources {
		if s.text == "" {
			continue
		}
		b.WriteString("Instructions from " + oneLine(s.Path))
		if s.edited {
			b.WriteString(" (edited; this replaces the earlier version)")
		}
		b.WriteString(":\n" + s.text + "\n")
		if s.Cut > 0 {
			b.WriteString("[The last " + display.Number(s.Cut) + " characters of " + oneLine(s.Path) + " are cut.]\n")
		}
		b.WriteString("\n")
	}
	for i, path := range leftOut {
		if i == maxNamed {
			b.WriteString("[" + display.Number(len(leftOut)-i) + " more files are left out.]\n\n")
			break
		}
		b.WriteString("[" + oneLine(path) + " is left out: past the limits on instructions.]\n\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// oneLine keeps a file's name from forging a heading.
func oneLine(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
