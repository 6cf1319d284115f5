package powershell

import (
	"slices"
	"strings"

	"gatepost/policy/word"
)

// legacyArguments returns what a program gets from version 5.1, which puts quotes around an
// argument with blanks and escapes nothing. It is nil if that makes no difference.
func (s *shell) legacyArguments(argv []word.Word) []word.Word {
	changes := func(w word.Word) bool {
		return w.Is("") || strings.Contains(w.Text, `"`) || strings.HasSuffix(w.Text, `\`) && strings.ContainsAny(w.Text, " \t")
	}
	if s.cmd || argv[0].Is("apply_patch") || !slices.ContainsFunc(argv[1:], changes) {
		return nil
	}
	var line strings.Builder
	for _, w := range argv[1:] {
		if needsQuotes(w.Text) {
			line.WriteString(` "` + w.Text + `"`)
		} else {
			line.WriteString(" " + w.Text)
		}
	}
	return append(argv[:1:1], splitArguments(line.String())...)
}

// needsQuotes reports whether text has a blank outside its own quotes.
func needsQuotes(text string) bool {
	quoted := false
	for i := range len(text) {
		if text[i] == '"' && (i == 0 || text[i-1] != '\\') {
			quoted = !quoted
		} else if !quoted && strings.IndexByte(" \t\r\n", text[i]) >= 0 {
			return true
		}
	}
	return false
}

// splitArguments divides a Windows command line as the C runtime does. A hole may be any number of arguments.
func splitArguments(line string) (arguments []word.Word) {
	var text strings.Builder
	started, quoted := false, false
	finish := func() {
		if started && strings.Contains(text.String(), word.Hole) {
			arguments = append(arguments, word.Word{Text: text.String(), Doubt: word.Any, Split: true})
		} else if started {
			arguments = append(arguments, word.Of(text.String()))
		}
		text.Reset()
		started = false
	}
	for i := 0; i < len(line); i++ {
		c := line[i]
		if (c == ' ' || c == '\t') && !quoted {
			finish()
			continue
		}
		started = true
		count := len(line[i:]) - len(strings.TrimLeft(line[i:], `\`))
		switch {
		case count > 0 && strings.HasPrefix(line[i+count:], `"`):
			// Each pair of backslashes is one, and an odd one escapes the quote.
			text.WriteString(strings.Repeat(`\`, count/2) + strings.Repeat(`"`, count%2))
			i += count - 1 + count%2
		case count > 0:
			text.WriteString(line[i : i+count])
			i += count - 1
		case c == '"' && quoted && strings.HasPrefix(line[i+1:], `"`):
			text.WriteByte('"')
			i++
		case c == '"':
			quoted = !quoted
		default:
			text.WriteByte(c)
		}
	}
	finish()
	return arguments
}
