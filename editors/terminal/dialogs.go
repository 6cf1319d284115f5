package terminal

import (
	"slices"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// dialog takes the place of the choices, and the keys, until it closes.
type dialog interface {
	// press reports whether the key closes the dialog.
	press(*inbox, key) (closed bool)
	// rows draws it in at most height rows.
	rows(width, height int) []string
	// approvalID names the approval whose withdrawal closes it; empty for none.
	approvalID() string
}

// question asks for a yes.
type question struct {
	approval string // its id, if the question is about one
	text     string
	yes      func()
}

func (q *question) approvalID() string { return q.approval }

func (q *question) press(in *inbox, k key) bool {
	if k.name != "y" {
		return true
	}
	if in.armed() {
		q.yes()
		return true
	}
	return false
}

func (q *question) rows(width, _ int) []string {
	return append(paragraph(yellow, " ", q.text, width), hints(width, cyan, hint{"y", "Yes"}, hint{"n", "No"})...)
}

// noteEditor edits a note for the agent.
type noteEditor struct {
	approval string
	text     []rune
	send     func(string)
}

func (n *noteEditor) approvalID() string { return n.approval }

func (n *noteEditor) press(_ *inbox, k key) bool {
	switch k.name {
	case keyEnter:
		n.send(string(n.text))
		return true
	case keyEscape:
		return true
	case keyBackspace:
		n.text = n.text[:max(0, len(n.text)-1)]
	case keyClear:
		n.text = nil
	default:
		n.text = append(n.text, []rune(k.text)...)
		n.text = n.text[:min(len(n.text), wire.MaxNote)]
	}
	return false
}

func (n *noteEditor) rows(width, height int) []string {
	title := " Note for the agent"
	if len(n.text) == wire.MaxNote {
		title += " (at its length limit)"
	}
	text := paragraph(plain, " ", display.Visible(string(n.text))+"█", width)
	text = text[max(0, len(text)-max(1, height-2)):]
	return slices.Concat([]string{bold.on(title)}, text, hints(width, cyan, hint{"Enter", "send"}, hint{"Esc", "back"}))
}

// menu is a list to pick from.
type menu struct {
	title    string
	verb     string // what Enter does; empty for a list that is only read
	items    []wire.Item
	selected int
	pick     func(wire.Item)
}

func (*menu) approvalID() string { return "" }

func (m *menu) press(_ *inbox, k key) bool {
	switch k.name {
	case "j", keyDown:
		m.selected = max(0, min(m.selected+1, len(m.items)-1))
	case "k", keyUp:
		m.selected = max(0, m.selected-1)
	case keyEnter:
		if m.pick != nil && len(m.items) > 0 {
			m.pick(m.items[m.selected])
		}
		return true
	}
	return k.name == keyEscape || k.name == "q"
}

func (m *menu) rows(width, height int) []string {
	rows := []string{bold.on(" " + m.title)}
	if len(m.items) == 0 {
		rows = append(rows, dim.on("   None."))
	}
	rows = append(rows, listRows(m.items, m.selected, width, height-2)...)
	keys := []hint{{"j/k", "select"}, {"Esc", "back"}}
	if m.verb != "" {
		keys = slices.Insert(keys, 1, hint{"Enter", m.verb})
	}
	return append(rows, hints(width, cyan, keys...)...)
}
