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
	body := in.body(width)
	bottom := in.footer(width, height*2/3)
	if len(top)+len(body)+len(bottom)+2 > height {
		bottom = append(in.summaryRows(width), bottom...)
	}
	in.pageSize = max(1, height-len(top)-len(bottom)-2)

	in.scroll = max(0, min(in.scroll, len(body)-in.pageSize))
	shown := make([]string, in.pageSize)
	copied := copy(shown, body[in.scroll:])
	below := len(body) - in.scroll - copied

	rows := slices.Concat(top, []string{divider(width, in.scroll, "↑")}, shown, []string{divider(width, below, "↓")}, bottom)
	return strings.Join(rows[:min(len(rows), height)], "\n")
}

func (in *inbox) header(width int) string {
	roots := []string{"all projects"}
	if len(in.opts.Roots) > 0 {
		roots = nil
		for _, root := range in.status.Roots {
			roots = append(roots, root.Label)
		}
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
		detail := slices.DeleteFunc([]string{cmp.Or(a.Worktree, a.Kind), a.SessionName, a.Agent}, func(part string) bool { return part == "" })
		items[i] = wire.Item{Label: numbered(a, a.Subject.Summary), Detail: strings.Join(detail, " · ")}
	}
	return listRows(items, in.selected, width, height)
}

func (in *inbox) body(width int) []string {
	for _, d := range slices.Backward(in.dialogs) {
		if rows := d.body(width); rows != nil {
			return rows
		}
	}
	if a := in.current(); a != nil {
		return in.pageCache.rowsOf(a, in.page, width)
	}
	in.pageCache = pageCache{}
	var alerts []string
	for _, alert := range in.status.Alerts {
		alerts = append(alerts, paragraph(yellow, " ! ", alert.Label+"\n"+alert.Detail, width)...)
	}
	return sections(paragraph(dim, " ", "\nNothing is waiting. When an agent needs an answer, it appears here.\n"+
		"To connect an agent, run `gatepost install`.", width), alerts)
}

// summaryRows keep what a call would change in sight when its preview does not fit.
func (in *inbox) summaryRows(width int) []string {
	a := in.current()
	if a == nil || a.Preview == nil || len(in.dialogs) > 0 {
		return nil
	}
	return paragraph(bold, " ", clip(a.Preview.Summary, 2*width), width)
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
	var rows []string
	if in.notice != "" {
		rows = paragraph(dim, " ", clip(in.notice, 2*width), width)
	}
	if d := in.topDialog(); d != nil {
		return append(rows, d.rows(width, height-len(rows))...)
	}
	general := []hint{{"c", "changes"}, {":", "menu"}, {"q", "quit"}}
	a := in.current()
	if a == nil {
		return append(rows, hints(width, cyan, general...)...)
	}
	if in.replaced {
		rows = append(rows, paragraph(yellow, " ! ", "The call that you were reading is over. This is another.", width)...)
		return append(rows, hints(width, cyan, append([]hint{{"Enter", "show its choices"}}, general...)...)...)
	}
	for _, warning := range a.Warnings {
		rows = append(rows, paragraph(yellow, " ! ", warning, width)...)
	}
	var choices []hint
	for _, c := range a.Choices {
		choices = append(choices, hint{c.Key, c.Label})
	}
	if a.Amend != nil {
		choices = append(choices, hint{"m", "Amend"})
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
