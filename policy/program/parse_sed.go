package program

import (
	"slices"
	"strconv"
	"strings"
)

// ReadSed reads a script of GNU or BSD sed.
func ReadSed(script string) Script {
	s := sedReader{text: script}
	for !s.Unclear && s.skip(" \t\r\n;") {
		s.command()
	}
	s.Truncates = s.Writes
	s.Removed, s.Added = plainText(s.removed), plainText(s.added)
	if !s.Prints {
		s.Drops = max(s.dropped, s.blanked)
	}
	return s.Script
}

type sedReader struct {
	Script
	text           string
	removed, added []string
	// blocks holds for each open brace how many of the first lines enter it.
	blocks []int
	// dropped and blanked count the first lines that are deleted, and left empty, so far.
	dropped, blanked int
	// diverted is set after a command that can keep a line from the later ones.
	diverted bool
}

func plainText(pieces []string) string {
	return strings.ReplaceAll(strings.Join(pieces, "\n"), `\`, "")
}

// selected returns how many of the first lines an address surely selects. Blank lines do not count.
func (s *sedReader) selected(address string) int {
	lines := 0
	address = strings.Join(strings.Fields(address), "")
	switch address {
	case "", "1,$", "1~1", "0~1", "/^/", "/$/", "/./", "/.*/", "/^.*$/", "/^.*/", "/.*$/":
		lines = allLines
	case "1":
		lines = 1
	default:
		if last, ok := strings.CutPrefix(address, "1,"); ok {
			lines, _ = strconv.Atoi(last)
		}
	}
	if len(s.blocks) > 0 {
		return min(lines, s.blocks[len(s.blocks)-1])
	}
	return lines
}

// drop notes that the command leaves nothing of some first lines.
func (s *sedReader) drop(lines int) {
	if !s.diverted {
		s.dropped = max(s.dropped, lines)
	}
}

// blank notes that the command empties some first lines, which a later one may fill again.
func (s *sedReader) blank(lines int) {
	if !s.diverted {
		s.blanked = max(s.blanked, lines)
	}
}

// follow notes what a command, by its letter, means for the output of the lines that it gets.
func (s *sedReader) follow(c byte, lines int) {
	switch c {
	case '{':
		s.blocks = append(s.blocks, lines)
	case '}':
		s.blocks = s.blocks[:max(len(s.blocks)-1, 0)]
	case 'd':
		s.drop(lines)
	case 'z':
		s.blank(lines)
	case 'Q':
		if lines > 0 {
			s.drop(allLines)
		}
	case 'p', 'P', '=', 'l', 'F', 'a', 'i', 'c', 'r', 'R', 'e':
		s.Prints = true
	case 'g', 'G', 'x':
		s.blanked = 0
	case 'b', 't', 'T', 'n', 'N', 'q', 'D':
		s.diverted = true
	}
}

// substitute reads what follows the letter s.
func (s *sedReader) substitute(lines int) {
	delimiter := s.next()
	pattern, replacement := s.delimited(delimiter, true), s.delimited(delimiter, false)
	s.removed, s.added = append(s.removed, pattern), append(s.added, replacement)
	// What follows the flags reads as a command, as e and w do.
	rest := s.text
	s.skip("gpiImM0123456789 \t")
	s.Prints = s.Prints || strings.Contains(rest[:len(rest)-len(s.text)], "p")
	if replacement != "" {
		s.blanked = 0
	} else if slices.Contains([]string{".*", "^.*", ".*$", "^.*$", ".+", "^.+$"}, pattern) {
		s.blank(lines)
	}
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
	start := s.text
	for s.skip("0123456789$,~+ \t!") && (s.text[0] == '/' || s.text[0] == '\\') {
		if s.text[0] == '\\' {
			s.next()
		}
		s.delimited(s.next(), true)
		s.skip("IM")
	}
	lines := s.selected(start[:len(start)-len(s.text)])
	c := s.next()
	s.follow(c, lines)
	switch c {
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
		rest := s.text
		for line := s.line(); isContinued(line) && s.text != ""; {
			line = s.line()
		}
		s.added = append(s.added, rest[:len(rest)-len(s.text)])
	case 'r', 'R':
		s.Reads = append(s.Reads, s.line())
	case 'w', 'W':
		s.Writes = append(s.Writes, s.line())
	case 'e':
		s.Runs = true
		s.line()
	case 's':
		s.substitute(lines)
	case 'y':
		delimiter := s.next()
		s.delimited(delimiter, false)
		s.delimited(delimiter, false)
	default:
		s.Unclear = true
	}
}

// delimited takes the text up to an unescaped delimiter, and drops that too.
func (s *sedReader) delimited(delimiter byte, regex bool) string {
	start := s.text
	if delimiter == '\n' || delimiter == '\\' || delimiter == '[' || delimiter >= 0x80 {
		s.Unclear = true
	}
	for !s.Unclear {
		switch c := s.next(); {
		case c == delimiter:
			return start[:len(start)-len(s.text)-1]
		case c == '\\':
			s.next()
		case c == '[' && regex:
			end := bracketEnd(s.text)
			s.Unclear = end < 0
			if !s.Unclear {
				s.text = s.text[end+1:]
			}
		}
	}
	return ""
}

// isContinued reports whether a line ends in a backslash that is not itself escaped.
func isContinued(line string) bool {
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	return backslashes%2 == 1
}
