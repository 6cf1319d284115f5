package terminal

import (
	"slices"

	"gatepost/rpc/wire"
)

// dialog takes the place of the choices, and the keys, until it closes.
type dialog interface {
	// press reports whether the key closes the dialog.
	press(*inbox, key) (closed bool)
	// rows draws it in at most height rows.
	rows(width, height int) []string
	// body returns what it shows in place of the approval, or nil.
	body(width int) []string
	// approvalID names the approval whose withdrawal closes it; empty for none.
	approvalID() string
}

// question asks for a yes.
type question struct {
	approval string // its id, if the question is about one
	text     string
	details  func(width int) []string // what the yes is for; may be nil
	yes      func()
}

func (q *question) approvalID() string { return q.approval }

func (q *question) press(in *inbox, k key) bool {
	if k.name != "y" {
		return !in.scrollBy(k.name)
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

func (q *question) body(width int) []string {
	if q.details == nil {
		return nil
	}
	return q.details(width)
}

// menu is a list to pick from.
type menu struct {
	approval string // its id, if the menu is about one
	title    string
	verb     string // what Enter does; empty for a list that is only read
	items    []wire.Item
	selected int
	pick     func(wire.Item)
	// actions are further keys, which leave the menu open.
	actions []action
	// details, if not nil, draws the item at an index in the pane above the menu.
	details func(index, width int) []string
}

// action is a key that acts on the selected item of a menu.
type action struct {
	key, label string
	run        func(index int)
}

func (m *menu) approvalID() string { return m.approval }

func (m *menu) press(in *inbox, k key) bool {
	if i := slices.IndexFunc(m.actions, func(a action) bool { return a.key == k.name }); i >= 0 {
		if len(m.items) > 0 {
			m.actions[i].run(m.selected)
		}
		return false
	}
	switch k.name {
	case "j", keyDown:
		m.selectItem(m.selected + 1)
		in.scroll = 0
	case "k", keyUp:
		m.selectItem(m.selected - 1)
		in.scroll = 0
	case keyEnter:
		if m.pick != nil && len(m.items) > 0 {
			m.pick(m.items[m.selected])
		}
		return true
	default:
		in.scrollBy(k.name)
	}
	return k.name == keyEscape || k.name == "q"
}

// selectItem selects the item that is nearest to an index.
func (m *menu) selectItem(index int) { m.selected = max(0, min(index, len(m.items)-1)) }

func (m *menu) rows(width, height int) []string {
	keys := []hint{{"j/k", "select"}}
	if m.verb != "" {
		keys = append(keys, hint{"Enter", m.verb})
	}
	for _, a := range m.actions {
		keys = append(keys, hint{keyLabel(a.key), a.label})
	}
	if m.details != nil {
		height = height * 2 / 3
		keys = append(keys, hint{"PgDn", "scroll"})
	}
	keyRows := hints(width, cyan, append(keys, hint{"Esc", "back"})...)

	rows := paragraph(bold, " ", m.title, width)
	if len(m.items) == 0 {
		rows = append(rows, dim.on("   None."))
	}
	return slices.Concat(rows, listRows(m.items, m.selected, width, height-len(rows)-len(keyRows)), keyRows)
}

func (m *menu) body(width int) []string {
	if m.details == nil || len(m.items) == 0 {
		return nil
	}
	return m.details(m.selected, width)
}

// showingWhole has the menu show all of its selected item, which its row may cut.
func (m *menu) showingWhole() *menu {
	m.details = func(index, width int) []string {
		item := m.items[index]
		return sections(paragraph(bold, " ", item.Label, width), paragraph(plain, " ", item.Detail, width), paragraph(dim, " ", item.Group, width))
	}
	return m
}
