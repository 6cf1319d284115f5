// Package lang reads the small languages of sed, awk, jq and regular
// expressions, far enough to tell what a program in them can reach.
package lang

import "strings"

// Script is what a program in a small language does beyond its input and output.
type Script struct {
	Reads, Writes []string
	// Runs is set when it can start a command.
	Runs bool
	// Environment is set when it can print environment variables.
	Environment bool
	// Unclear is set when it could not be read, or names files in a way that cannot be followed.
	Unclear bool
}

// Sed reads a script of GNU or BSD sed.
func Sed(script string) Script {
	s := sedReader{text: script}
	for !s.Unclear && s.skip(" \t\r\n;") {
		s.command()
	}
	return s.Script
}

type sedReader struct {
	Script
	text string
}

// skip drops leading characters of set, and reports whether text is left.
func (s *sedReader) skip(set string) bool {
	s.text = strings.TrimLeft(s.text, set)
	return s.text != ""
}

func (s *sedReader) next() byte {
	if s.text == "" {
		s.Unclear = true
		return 0
	}
	c := s.text[0]
	s.text = s.text[1:]
	return c
}

func (s *sedReader) line() (line string) {
	line, s.text, _ = strings.Cut(s.text, "\n")
	return strings.TrimLeft(line, " \t")
}

func (s *sedReader) command() {
	for s.skip("0123456789$,~+ \t!") && (s.text[0] == '/' || s.text[0] == '\\') {
		if s.text[0] == '\\' {
			s.next()
		}
		s.delimited(s.next(), true)
		s.skip("IM")
	}
	switch c := s.next(); c {
	case '{', '}', '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	case 'l', 'L', 'q', 'Q':
		s.skip(" 0123456789")
	case '#':
		s.line()
	case ':', 'b', 't', 'T', 'v':
		// GNU sed ends a label at a semicolon or a blank, and BSD sed at the end of the line.
		s.skip(" \t")
		s.text = from(s.text, "; \t\n")
	case 'a', 'i', 'c':
		for line := s.line(); (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 && s.text != ""; {
			line = s.line()
		}
	case 'r', 'R':
		s.Reads = append(s.Reads, s.line())
	case 'w', 'W':
		s.Writes = append(s.Writes, s.line())
	case 'e':
		s.Runs = true
		s.line()
	case 's', 'y':
		delimiter := s.next()
		s.delimited(delimiter, c == 's')
		s.delimited(delimiter, false)
		// What follows the flags reads as a command, as e and w do.
		s.skip("gpiImM0123456789 \t")
	default:
		s.Unclear = true
	}
}

// delimited drops text up to and including an unescaped delimiter.
func (s *sedReader) delimited(delimiter byte, regex bool) {
	if delimiter == '\n' || delimiter == '\\' || delimiter == '[' || delimiter >= 0x80 {
		s.Unclear = true
	}
	for !s.Unclear {
		switch c := s.next(); {
		case c == delimiter:
			return
		case c == '\\':
			s.next()
		case c == '[' && regex:
			end := bracketEnd(s.text)
			if s.Unclear = end < 0; !s.Unclear {
				s.text = s.text[end+1:]
			}
		}
	}
}

// from returns text from the first of some characters on, or "".
func from(text, chars string) string {
	if at := strings.IndexAny(text, chars); at >= 0 {
		return text[at:]
	}
	return ""
}

// bracketEnd returns the index of the ] that closes a POSIX bracket expression
// whose [ comes just before text, or -1.
func bracketEnd(text string) int {
	i := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text, "^"), "]"))
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == ']' {
			return i
		}
		if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			end := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if end < 0 {
				return -1
			}
			i += end + 3
		}
	}
	return -1
}
