package tasks

import (
	"path"
	"slices"
	"strings"
)

// spellUnknown writes each unknown value so that a shell sees an expansion
// there, even between single quotes or after a backslash.
func spellUnknown(text string) string {
	if !strings.Contains(text, unknown) {
		return text
	}
	var out strings.Builder
	var open byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == unknown[0] && open == '\'':
			out.WriteString(`'"` + Unknown + `"'`)
			continue
		case c == unknown[0]:
			out.WriteString(Unknown)
			continue
		case open != '\'' && (c == '\\' || c == '$') && strings.HasPrefix(text[i+1:], unknown):
			continue
		case open != '\'' && c == '\\' && i+1 < len(text):
			out.WriteByte(c)
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// isShell reports whether argv starts a system shell that does nothing but run
// the text that follows.
func isShell(argv []string) bool {
	system := func(program string, names ...string) bool {
		dir, name := path.Split(program)
		return slices.Contains(names, name) && slices.Contains([]string{"", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir)
	}
	if len(argv) > 1 && system(argv[0], "env") {
		argv = argv[1:]
		if argv[0] == "-S" {
			argv = argv[1:]
		}
	}
	return len(argv) > 0 && system(argv[0], "sh", "bash", "dash", "zsh") && !slices.ContainsFunc(argv[1:], func(word string) bool {
		return !slices.Contains([]string{"pipefail", "errexit", "nounset", "xtrace", "--noprofile", "--norc"}, word) &&
			(!strings.HasPrefix(word, "-") || strings.Trim(word[1:], "ceEuxo") != "")
	})
}

// script adds a whole script, if its #! line names a shell or it has none.
func (s *search) script(text, dir string) {
	first, _, _ := strings.Cut(text, "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok && !isShell(strings.Fields(interpreter)) {
		s.opaque()
		return
	}
	s.add(Body{Text: text, Dir: dir})
}
