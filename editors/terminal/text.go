package terminal

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"gatepost/rpc/wire"
)

// style is an SGR parameter. Only the terminal's own palette is used, so the
// inbox follows its theme.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	reverse style = "1;7"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
)

func (s style) on(text string) string {
	if s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

func runeCells(r rune) int {
	if r < 0x300 {
		return 1
	} else if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	switch width.LookupRune(r).Kind() {
	case width.EastAsianWide, width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// cells is the width of unstyled text on screen.
func cells(text string) int {
	n := 0
	for _, r := range text {
		n += runeCells(r)
	}
	return n
}

// split cuts text after at most room cells, but after at least one character.
func split(text string, room int) (head, rest string) {
	for i, r := range text {
		room -= runeCells(r)
		if room < 0 && i > 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// clip shortens text to room cells, and marks the cut.
func clip(text string, room int) string {
	if _, rest := split(text, room); rest == "" && room > 0 {
		return text
	} else if room < 2 {
		return ""
	}
	head, _ := split(text, room-1)
	return head + "…"
}

// paragraph wraps text into rows behind a margin, after a space where it can.
// It drops nothing.
func paragraph(s style, margin, text string, columns int) []string {
	var rows []string
	room := columns - cells(margin) - 1
	for line := range strings.Lines(strings.ReplaceAll(text, "\t", "    ")) {
		for _, row := range wrap(strings.TrimSuffix(line, "\n"), room) {
			rows = append(rows, dim.on(margin)+s.on(row))
		}
	}
	return rows
}

// wrap cuts a line into one or more rows of at most room cells.
func wrap(line string, room int) []string {
	var rows []string
	for {
		head, rest := split(line, room)
		if rest == "" {
			return append(rows, head)
		}
		if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
			head = head[:space+1]
		}
		rows = append(rows, head)
		line = line[len(head):]
	}
}

// hint is a key and what it does.
type hint struct{ key, label string }

// hints lays keys out in as few rows as hold them.
func hints(columns int, keys style, all ...hint) []string {
	var rows []string
	room := 0
	for _, h := range all {
		label := clip(h.label, columns-cells(h.key)-2)
		need := cells(h.key) + cells(label) + 2
		if need > room {
			rows = append(rows, "")
			room = columns
		}
		rows[len(rows)-1] += " " + keys.on(h.key) + " " + label + "  "
		room -= need + 2
	}
	for i := range rows {
		rows[i] = strings.TrimSuffix(rows[i], "  ")
	}
	return rows
}

// listRows draws the part of a list that fits in height rows around the
// selected item: labels, and beside them a dimmed column of details.
func listRows(items []wire.Item, selected, columns, height int) []string {
	height = max(1, height)
	first := max(0, min(selected-height/2, len(items)-height))
	items = items[first:min(len(items), first+height)]
	var labelWidth, detailWidth int
	for _, item := range items {
		labelWidth = max(labelWidth, cells(item.Label))
		detailWidth = max(detailWidth, cells(item.Detail))
	}
	room := columns - 6 // less the marker, the gap between the columns and the last cell
	labelWidth = min(labelWidth, room-min(detailWidth, columns/3))
	rows := make([]string, len(items))
	for i, item := range items {
		marker, look := "   ", plain
		if first+i == selected {
			marker, look = cyan.on(" ▸ "), bold
		}
		label := clip(item.Label, labelWidth)
		gap := strings.Repeat(" ", max(0, labelWidth-cells(label))+2)
		rows[i] = marker + look.on(label) + gap + dim.on(clip(item.Detail, room-labelWidth))
	}
	return rows
}
