package terminal

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// key is one typed character, a special key, or pasted text.
type key struct {
	name string // a character stands for itself
	text string // what it adds to a line that is being edited
}

// The names of special keys. All but keyPaste are Bubble Tea's.
const (
	keyEnter     = "enter"
	keyEscape    = "esc"
	keyBackspace = "backspace"
	keySpace     = "space"
	keyClear     = "ctrl+u"
	keyInterrupt = "ctrl+c"
	keyEraseWord = "ctrl+w"
	keyDelete    = "delete"
	keyLeft      = "left"
	keyRight     = "right"
	keyHome      = "home"
	keyEnd       = "end"
	keyUp        = "up"
	keyDown      = "down"
	keyPageUp    = "pgup"
	keyPageDown  = "pgdown"
	keyPaste     = "paste"
)

func typedKey(msg tea.KeyPressMsg) key {
	switch name := msg.String(); name {
	case "ctrl+j", "ctrl+m":
		return key{name: keyEnter}
	case "ctrl+h", "shift+backspace":
		return key{name: keyBackspace}
	case "ctrl+a":
		return key{name: keyHome}
	case "ctrl+e":
		return key{name: keyEnd}
	default:
		return key{name: name, text: msg.Text}
	}
}

// pastedKey joins pasted text into one line. None of its letters counts as a key.
func pastedKey(msg tea.PasteMsg) key {
	return key{name: keyPaste, text: strings.Join(strings.FieldsFunc(msg.Content, unicode.IsControl), " ")}
}

// keyLabel is how a hint spells a key's name.
func keyLabel(name string) string {
	if len(name) == 1 {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}
