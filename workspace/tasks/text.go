package tasks

import (
	"path"
	"strings"
)

// cutWord splits text at the blanks after its first word.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], " \t")
	}
	return text, ""
}

func mapWords(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}

// nameLength measures the letters, digits and extra bytes that start text.
func nameLength(text, extra string) int {
	for i := range len(text) {
		c := text[i]
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && strings.IndexByte(extra, c) < 0 {
			return i
		}
	}
	return len(text)
}

// hideBetween makes each placeholder of text, from start to end, an unknown value.
func hideBetween(text, start, end string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, start)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString(unknown)
		_, text, _ = strings.Cut(after, end)
	}
}

// fitsName reports whether a task's name fits a glob, in which * may span slashes.
func fitsName(pattern, name string) bool {
	fits, _ := path.Match(strings.ReplaceAll(pattern, "/", "\n"), strings.ReplaceAll(name, "/", "\n"))
	return fits || pattern == name
}
