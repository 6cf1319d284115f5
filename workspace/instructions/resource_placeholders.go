package instructions

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// form is a way to write a placeholder.
type form int

const (
	allArguments form = iota // $ARGUMENTS
	indexed                  // $ARGUMENTS[N]
	numbered                 // $N
)

// placeholder is one place in a body that may take arguments.
type placeholder struct {
	form       form
	number     int
	start, end int // in bytes
}

func placeholders(body string) (found []placeholder) {
	for start := range len(body) {
		if body[start] != '$' {
			continue
		}
		after := body[start+1:]
		rest := strings.TrimLeftFunc(after, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
		word := after[:len(after)-len(rest)]
		p := placeholder{start: start, end: len(body) - len(rest)}
		switch {
		case word == "ARGUMENTS":
			if number, length := leadingIndex(rest); length > 0 {
				p.form, p.number, p.end = indexed, number, p.end+length
			}
		case len(word) == 1 && '0' <= word[0] && word[0] <= '9':
			p.form, p.number = numbered, int(word[0]-'0')
		default:
			continue
		}
		found = append(found, p)
	}
	return found
}

// leadingIndex reads "[N]" at the start of text. The length is 0 if it is not there.
func leadingIndex(text string) (number, length int) {
	inside, opened := strings.CutPrefix(text, "[")
	rest := strings.TrimLeft(inside, "0123456789")
	digits := inside[:len(inside)-len(rest)]
	if !opened || digits == "" || !strings.HasPrefix(rest, "]") {
		return 0, 0
	}
	number, _ = strconv.Atoi(digits) // too large a number reads as the largest
	return number, len(digits) + len("[]")
}

// fill replaces the placeholders in one pass, so that an argument is never
// itself expanded. If none takes an argument, they are appended.
//
// Claude Code counts $N from 0, and other agents from 1. A file in .claude shows
// that it means the former by using $0 or $ARGUMENTS[N].
func (r *Resource) fill(arguments string) string {
	found, words := placeholders(r.body), splitWords(arguments)
	fromZero := r.claude && slices.ContainsFunc(found, func(p placeholder) bool {
		return p.form == indexed || p.form == numbered && p.number == 0
	})
	var b strings.Builder
	done := 0
	for _, p := range found {
		value := ""
		switch {
		case p.form == allArguments:
			value = arguments
		case p.form == indexed || fromZero:
			if p.number >= len(words) {
				continue
			}
			value = words[p.number]
		case r.Kind != Command || p.number == 0:
			continue
		case p.number <= len(words):
			value = words[p.number-1]
		}
		b.WriteString(r.body[done:p.start] + value)
		done = p.end
	}
	b.WriteString(r.body[done:])
	if done == 0 && arguments != "" {
		b.WriteString("\n\n" + arguments)
	}
	return b.String()
}
