package terminal

import (
	"slices"

	"gatepost/workspace/display"
)

// lineEditor edits one line: a note for the agent, or a command.
type lineEditor struct {
	approval string
	title    string
	verb     string // what Enter does
	limit    int    // in characters
	text     []rune
	cursor   int // an index into text
	send     func(string)
}

func (e *lineEditor) approvalID() string { return e.approval }

func (*lineEditor) body(int) []string { return nil }

func (e *lineEditor) press(_ *inbox, k key) bool {
	switch k.name {
	case keyEnter:
		e.send(string(e.text))
		return true
	case keyEscape:
		return true
	case keyLeft:
		e.cursor = max(0, e.cursor-1)
	case keyRight:
		e.cursor = min(len(e.text), e.cursor+1)
	case keyHome:
		e.cursor = 0
	case keyEnd:
		e.cursor = len(e.text)
	case keyDelete:
		e.text = slices.Delete(e.text, e.cursor, min(len(e.text), e.cursor+1))
	case keyBackspace:
		e.eraseFrom(max(0, e.cursor-1))
	case keyEraseWord:
		e.eraseFrom(e.wordStart())
	case keyClear:
		e.eraseFrom(0)
	default:
		typed := []rune(k.text)
		typed = typed[:min(len(typed), max(0, e.limit-len(e.text)))]
		e.text = slices.Insert(e.text, e.cursor, typed...)
		e.cursor += len(typed)
	}
	return false
}

// eraseFrom removes the text between an index and the cursor.
func (e *lineEditor) eraseFrom(start int) {
	e.text = slices.Delete(e.text, start, e.cursor)
	e.cursor = start
}

func (e *lineEditor) wordStart() int {
	start := e.cursor
	for start > 0 && e.text[start-1] == ' ' {
		start--
	}
	for start > 0 && e.text[start-1] != ' ' {
		start--
	}
	return start
}

func (e *lineEditor) rows(width, height int) []string {
	title := e.title
	if len(e.text) >= e.limit {
		title += " (at its length limit)"
	}
	head := display.Visible(string(e.text[:e.cursor])) + "▏"
	text := paragraph(plain, " ", head+display.Visible(string(e.text[e.cursor:])), width)
	heading := paragraph(bold, " ", title, width)
	room := max(1, height-len(heading)-1)
	first := max(0, min(len(paragraph(plain, " ", head, width)), len(text))-room)
	text = text[first:min(len(text), first+room)]
	return slices.Concat(heading, text, hints(width, cyan, hint{"Enter", e.verb}, hint{"Esc", "back"}))
}
