package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/rpc/wire"
)

// draw returns the escape sequences that paint the whole screen.
func (in *inbox) draw(width, height int) string {
	top := append([]string{in.header(width)}, in.pendingRows(width, height/4)...)
	bottom := in.footer(width, height*2/3)
	in.pageSize = max(1, height-len(top)-len(bottom)-2)

	body := in.body(width)
	in.scroll = max(0, min(in.scroll, len(body)-in.pageSize))
	shown := make([]string, in.pageSize)
	below := len(body) - in.scroll - copy(shown, body[in.scroll:])

	rows := slices.Concat(top, []string{rule(width, in.scroll, "↑")}, shown, []string{rule(width, below, "↓")}, bottom)
	return "\x1b[H\x1b[K" + strings.Join(rows[:min(len(rows), height)], "\r\n\x1b[K")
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
	return reverse.on(clip(left+strings.Repeat(" ", max(0, width-cells(left)-cells(right)))+right, width))
}

func (in *inbox) pendingRows(width, height int) []string {
	items := make([]wire.Item, len(in.pending))
	for i, a := range in.pending {
		items[i] = wire.Item{Label: a.Subject.Summary, Detail: strings.TrimSuffix(cmp.Or(a.Agent, a.Kind)+" · "+a.Worktree, " · ")}
	}
	return listRows(items, in.selected, width, height)
}

func (in *inbox) body(width int) []string {
	if a := in.current(); a != nil {
		return in.layout.of(a, in.page, width)
	}
	in.layout = layout{}
	return paragraph(dim, " ", "\nNothing is waiting. When an agent in this project needs an answer, it appears here.\n"+
		"To connect an agent, run `gatepost install`.", width)
}

// rule is a line across the screen that says how many rows are hidden beyond it.
func rule(width, hidden int, arrow string) string {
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
