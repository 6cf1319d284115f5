package hook

import (
	"bufio"
	"io"

	"gatepost/policy"
)

// What an outline keeps of each value.
const (
	outlineString   = 256 // bytes
	outlineElements = 8
	outlineMembers  = 64
	outlineDepth    = 10_000
)

// outline reads JSON of any size in bounded memory, and returns a small value
// of the same shape: a long string becomes "...", and a long array or object
// loses its end. It returns nil if the input is cut off or has no small outline.
func outline(input io.Reader) []byte {
	in := bufio.NewReaderSize(input, 1<<16)
	var out []byte
	var room []int // for each open array or object that is kept, how many more values it takes
	dropped := 0   // the open arrays and objects whose remaining values are left out
	for len(out) <= policy.MaxMessage && len(room) <= outlineDepth {
		c, err := in.ReadByte()
		if err != nil {
			return nil
		}
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
		case c == '"':
			text := shortString(in)
			if dropped == 0 {
				out = append(out, text...)
			}
		case dropped > 0 && (c == '{' || c == '['):
			dropped++
		case dropped > 1 && (c == '}' || c == ']'):
			dropped--
		case c == '}' || c == ']':
			out, dropped = append(out, c), 0
			if len(room) <= 1 {
				return out
			}
			room = room[:len(room)-1]
		case dropped > 0:
		case c == '{':
			out, room = append(out, c), append(room, outlineMembers)
		case c == '[':
			out, room = append(out, c), append(room, outlineElements)
		case c == ',' && len(room) > 0:
			room[len(room)-1]--
			if room[len(room)-1] == 0 {
				dropped = 1
			} else {
				out = append(out, c)
			}
		default:
			out = append(out, c)
		}
	}
	return nil
}

// shortString reads a JSON string from after its first quote. It returns the
// string with both quotes, or "..." for a long one.
func shortString(in *bufio.Reader) []byte {
	text := []byte{'"'}
	for escaped := false; ; {
		c, err := in.ReadByte()
		if len(text) <= outlineString {
			text = append(text, c)
		}
		if err != nil || c == '"' && !escaped {
			break
		}
		escaped = c == '\\' && !escaped
	}
	if len(text) > outlineString {
		return []byte(`"..."`)
	}
	return text
}
