package program

import (
	"math"
	"strings"
)

// Script is what a program of sed, awk or jq does beyond its input and output.
type Script struct {
	Reads, Writes []string
	// Truncates are those of Writes that it empties before it has read all its input.
	Truncates []string
	// Runs is set when it can start a command.
	Runs bool
	// Environment is set when it can print environment variables.
	Environment bool
	// Unclear is set when it could not be read, or names files in a way that cannot be followed.
	Unclear bool

	// The rest is known only of sed.

	// Prints is set when a command of its own puts text in the output.
	Prints bool
	// Drops is the number of first lines of which it leaves nothing, up to allLines.
	Drops int
	// Removed holds the patterns of its substitutions, and Added their replacements
	// and the text that it inserts, both without backslashes.
	Removed, Added string
}

// allLines is more lines than any input has.
const allLines = math.MaxInt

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

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
