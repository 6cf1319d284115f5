package redact

import (
	"strings"
)

// class is a set of bytes.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	dash // - and _
	dot
	base64Sign // + / =
	blank      // space and tab

	letter = lower | upper
	alnum  = letter | digit
)

func is(c byte, set class) bool {
	switch {
	case 'a' <= c && c <= 'z':
		return set&lower != 0
	case 'A' <= c && c <= 'Z':
		return set&upper != 0
	case '0' <= c && c <= '9':
		return set&digit != 0
	case c == '-' || c == '_':
		return set&dash != 0
	case c == '.':
		return set&dot != 0
	case c == '+' || c == '/' || c == '=':
		return set&base64Sign != 0
	}
	return set&blank != 0 && (c == ' ' || c == '\t')
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// leading returns the length of the run of set that starts text.
func leading(text string, set class) int {
	n := 0
	for n < len(text) && is(text[n], set) {
		n++
	}
	return n
}

func allOf(text string, set class) bool { return leading(text, set) == len(text) }

func anyOf(text string, set class) bool {
	for i := range len(text) {
		if is(text[i], set) {
			return true
		}
	}
	return false
}
