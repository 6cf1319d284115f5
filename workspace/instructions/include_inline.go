package instructions

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// inlineIncludes finds each "@path" that begins a word of a line of prose,
// outside code spans and comments.
func inlineIncludes(line string) (found []include) {
	for i := 0; i < len(line); {
		rest := line[i:]
		switch {
		case rest[0] == '\\':
			i += 2
		case rest[0] == '`':
			i += codeSpan(rest)
		case strings.HasPrefix(rest, "<!--"):
			_, after, _ := strings.Cut(rest, "-->")
			i = len(line) - len(after)
		case rest[0] == '@' && beginsWord(line[:i]):
			word := firstWord(rest[1:])
			name, _, _ := strings.Cut(strings.ReplaceAll(word, `\ `, " "), "#")
			name = strings.TrimRight(name, `.,;:!?)]*_"'`)
			if name != "" {
				found = append(found, include{path: name, column: utf8.RuneCountInString(line[:i]) + 1, inline: true})
			}
			i += 1 + len(word)
		default:
			i++
		}
	}
	return found
}

// codeSpan returns the length of the code span with which text starts, or of
// its backticks alone if nothing closes them.
func codeSpan(text string) int {
	run := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	opening := run(0)
	for i := opening; i < len(text); i += max(1, run(i)) {
		if run(i) == opening {
			return i + opening
		}
	}
	return opening
}

// beginsWord reports whether a word may begin after before: past a space, with
// only brackets and marks of emphasis in between.
func beginsWord(before string) bool {
	before = strings.TrimRight(before, "(*_")
	last, _ := utf8.DecodeLastRuneInString(before)
	return before == "" || unicode.IsSpace(last)
}

// firstWord ends at a space that no backslash escapes.
func firstWord(text string) string {
	for i, r := range text {
		if unicode.IsSpace(r) && !strings.HasSuffix(text[:i], `\`) {
			return text[:i]
		}
	}
	return text
}

// looksLikeFile tells "@docs/style.md" from a person or a package, such as
// "@ann.lee" or "@types/node@20.1".
func looksLikeFile(name string) bool {
	for _, prefix := range []string{"./", "../", "~/"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".md") || extension != "" && strings.Contains(name, "/") && !strings.Contains(name, "@")
}

// isListItem reports whether a trimmed line starts with a bullet or a number.
func isListItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	if number := strings.TrimRight(marker, ".)"); number != marker {
		return number != "" && strings.Trim(number, "0123456789") == ""
	}
	return marker == "-" || marker == "*" || marker == "+"
}
