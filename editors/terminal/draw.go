package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/rpc/wire"
)

// draw returns the styled rows that fill the pane.
func (in *inbox) draw(width, height int) string {
	top := append([]string{in.header(width)}, in.pendingRows(width, height/4)...)
	bottom := in.footer(width, height*2/3)
	in.pageSize = max(1, height-len(top)-len(bottom)-2)

	body := in.body(width)
	in.scroll = max(0, min(in.scroll, len(body)-in.pageSize))
	shown := make([]string, in.pageSize)
	copied := copy(shown, body[in.scroll:])
	below := len(body) - in.scroll - copied

	rows := slices.Concat(top, []string{divider(width, in.scroll, "↑")}, shown, []string{divider(width, below, "↓")}, bottom)
	return strings.Join(rows[:min(len(rows), height)], "\n")
}

func (in *inbox) header(width int) string {
	var roots []string
	for _, root := range in.status.Roots {
		roots = append(roots, root.Label)
	}
	state := in.status.Text
	if n := len(in.status.Problems); n > 0 {
		state += fmt.Sprintf(" · problems: %d", n)
	}
	right := fmt.Sprintf("%s · %d waiting ", state, len(in.pending))
	left := clip(" Gatepost · "+strings.Join(roots, ", "), width-cells(right)-1)
	gap := strings.Repeat(" ", max(0, width-cells(left)-cells(right)))
	return reverse.on(clip(left+gap+right, width))
}

func (in *inbox) pendingRows(width, height int) []string {
	items := make([]wire.Item, len(in.pending))
	for i, a := range in.pending {
		detail := cmp.Or(a.Agent, a.Kind)
		if a.Worktree != "" {
			detail += " · " + a.Worktree
		}
		items[i] = wire.Item{Label: a.Subject.Summary, Detail: detail}
	}
	return listRows(items, in.selected, width, height)
}

func (in *inbox) body(width int) []string {
	if a := in.current(); a != nil {
		return in.pageCache.rowsOf(a, in.page, width)
	}
	in.pageCache = pageCache{}
	return paragraph(dim, " ", "\nNothing is waiting. When an agent in this project needs an answer, it appears here.\n"+
		"To connect an agent, run `gatepost install`.", width)
}

// divider is a line across the screen that says how many rows are hidden beyond it.
func divider(width, hidden int, arrow string) string {
	label := ""
	if hidden > 0 {
		label = fmt.Sprintf(" %s %d more ", arrow, hidden)
	}
	return dim.on("──") + yellow.on(label) + dim.on(strings.Repeat("─", max(0, width-2-cells(label))))
}

func (in *inbox) footer(width, height int) []string {
	if in.dialog != nil {
		return in.dialog.rows(width, height)
	}
	var rows []string
	if in.notice != "" {
		rows = append(rows, " "+dim.on(clip(in.notice, width-2)))
	}
	general := []hint{{":", "menu"}, {"q", "quit"}}
	a := in.current()
	if a == nil {
		return append(rows, hints(width, cyan, general...)...)
	}
	for _, warning := range a.Warnings {
		rows = append(rows, paragraph(yellow, " ! ", warning, width)...)
	}
	var choices []hint
	for _, c := range a.Choices {
		choices = append(choices, hint{c.Key, c.Label})
	}
	keys := dim
	if in.armed() {
		keys = bold + ";" + green
	}
	views := []hint{{"j/k", "select"}, {"↑/↓", "scroll"}, {"e", "explain"}, {"v", "whole text"}}
	if a.Preview != nil {
		views = append(views, hint{"d", "preview"})
	}
	return slices.Concat(rows, hints(width, keys, choices...), hints(width, cyan, append(views, general...)...))
}
