package terminal

import (
	"bufio"
	"io"
	"strings"
	"unicode"
)

// key is one typed character, the name of a special key, or pasted text.
type key struct {
	name string // a character stands for itself
	text string // what it adds to a note
}

const (
	keyEnter     = "enter"
	keyEscape    = "escape"
	keyBackspace = "backspace"
	keyClear     = "ctrl-u"
	keyInterrupt = "ctrl-c"
	keyUp        = "up"
	keyDown      = "down"
	keyPageUp    = "page-up"
	keyPageDown  = "page-down"
	keyPaste     = "paste"
	keyFocus     = "focus"
	keyBlur      = "blur"
	keyOther     = "other"
)

// readKeys reports keys until the input ends.
func readKeys(input io.Reader, report func(key)) {
	r := bufio.NewReader(input)
	for {
		c, _, err := r.ReadRune()
		switch {
		case err != nil:
			return
		case c == '\x1b' && r.Buffered() > 0:
			report(readSequence(r))
		case unicode.IsControl(c):
			report(key{name: controlName(c)})
		default:
			report(key{string(c), string(c)})
		}
	}
}

func controlName(c rune) string {
	switch c {
	case '\r', '\n':
		return keyEnter
	case '\x1b':
		return keyEscape
	case '\x7f', '\b':
		return keyBackspace
	case '\x15':
		return keyClear
	case '\x03':
		return keyInterrupt
	}
	return keyOther
}

// readSequence consumes a whole escape sequence, so that none of its letters counts as a key.
func readSequence(r *bufio.Reader) key {
	if c, _, _ := r.ReadRune(); c != '[' && c != 'O' {
		return key{name: keyOther}
	}
	var sequence []byte
	for {
		c, err := r.ReadByte()
		sequence = append(sequence, c)
		if err != nil || c >= '@' {
			break
		}
	}
	switch string(sequence) {
	case "A":
		return key{name: keyUp}
	case "B":
		return key{name: keyDown}
	case "5~":
		return key{name: keyPageUp}
	case "6~":
		return key{name: keyPageDown}
	case "I":
		return key{name: keyFocus}
	case "O":
		return key{name: keyBlur}
	case "200~":
		return key{keyPaste, readPaste(r)}
	}
	return key{name: keyOther}
}

// readPaste returns the pasted text as one line.
func readPaste(r *bufio.Reader) string {
	var pasted strings.Builder
	for {
		piece, err := r.ReadString('~')
		pasted.WriteString(piece)
		if text, ended := strings.CutSuffix(pasted.String(), "\x1b[201~"); ended || err != nil {
			return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
		}
	}
}
