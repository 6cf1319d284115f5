package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gatepost/rpc/wire"
)

// changeList is the timeline: sessions, their turns, their calls and their files, the newest first.
type changeList struct {
	menu
	in        *inbox
	selectors []wire.ChangeSelector // one for each item
	// diffs holds, by the ID of an item, those that were asked for. One is nil until it comes.
	diffs map[string]*wire.ChangeDiff
}

func (in *inbox) showChanges() {
	c := &changeList{in: in}
	c.menu = menu{title: "Changes", details: c.diffRows, actions: []action{
		{keyEnter, "hunks of a file", c.showHunks},
		{"u", "undo", func(index int) { in.undo(wire.MethodUndo, wire.UndoRequest{ChangeSelector: c.selectors[index]}) }},
		{"U", "redo", func(int) { in.undo(wire.MethodRedo, wire.UndoRequest{}) }},
	}}
	request(in, wire.MethodChanges, wire.ChangeSelector{}, func(changes wire.Changes) {
		c.fill(&changes)
		in.open(c)
	})
}

// refreshChanges brings the timeline up to date, if it is open.
func (in *inbox) refreshChanges() {
	for _, d := range in.dialogs {
		if c, ok := d.(*changeList); ok {
			request(in, wire.MethodChanges, wire.ChangeSelector{}, func(changes wire.Changes) { c.fill(&changes) })
		}
	}
}

// fill lists the changes. The selection stays on its item, wherever that moves.
func (c *changeList) fill(changes *wire.Changes) {
	selected := ""
	if len(c.items) > 0 {
		selected = c.items[c.selected].ID
	}
	c.items, c.selectors, c.diffs = nil, nil, map[string]*wire.ChangeDiff{}
	add := func(depth int, label, detail string, selector wire.ChangeSelector) {
		c.items = append(c.items, wire.Item{ID: fmt.Sprint(selector), Label: strings.Repeat("  ", depth) + label, Detail: detail})
		c.selectors = append(c.selectors, selector)
	}
	for _, session := range slices.Backward(changes.Sessions) {
		add(0, session.Label, "", wire.ChangeSelector{ID: session.ID, Span: wire.SpanSession})
		for _, turn := range slices.Backward(session.Turns) {
			add(1, turn.Label, "turn", wire.ChangeSelector{ID: turn.ID, Span: wire.SpanTurn})
			for _, call := range slices.Backward(turn.Calls) {
				add(2, call.Time.Local().Format(time.TimeOnly)+" "+call.Subject.Summary, call.Summary, wire.ChangeSelector{ID: call.ID})
				for _, file := range call.Files {
					add(3, file.Path, fileSummary(&file), wire.ChangeSelector{ID: call.ID, Paths: []string{file.URI}})
				}
			}
		}
	}
	c.selectItem(slices.IndexFunc(c.items, func(item wire.Item) bool { return item.ID == selected }))
	if len(changes.Problems) > 0 {
		c.in.notice = changes.Problems[0]
	}
}

func fileSummary(file *wire.ChangedFile) string {
	summary := fmt.Sprintf("%s +%d −%d", file.Change, file.Added, file.Removed)
	if file.Undone {
		summary += ", undone"
	}
	return summary
}

// diffRows draws an item's diff, and asks for it the first time.
func (c *changeList) diffRows(index, width int) []string {
	id, diffs := c.items[index].ID, c.diffs
	diff, asked := diffs[id]
	if !asked {
		diffs[id] = nil
		request(c.in, wire.MethodChangeDiff, c.selectors[index], func(diff wire.ChangeDiff) { diffs[id] = &diff })
	}
	if diff == nil {
		return []string{""}
	}
	preview := &wire.Preview{Summary: "In all, this changes nothing.", Files: diff.Files}
	if len(diff.Git) > 0 {
		preview.Impacts = append(preview.Impacts, wire.Impact{Title: "git", Lines: diff.Git})
	}
	if diff.MoreFiles > 0 {
		preview.Impacts = append(preview.Impacts, wire.Impact{Title: fmt.Sprint(diff.MoreFiles, " more files are not shown")})
	}
	return previewRows(preview, width)
}

func (c *changeList) showHunks(index int) {
	selector := c.selectors[index]
	request(c.in, wire.MethodChangeDiff, selector, func(shown wire.ChangeDiff) {
		if len(shown.Files) != 1 {
			c.in.notice = "Select one file to see its hunks."
			return
		}
		diff := &shown.Files[0]
		hunks := &menu{title: "Hunks", details: func(hunk, width int) []string { return hunkRows(diff, hunk, width) }}
		hunks.actions = []action{{"u", "undo", func(hunk int) {
			c.in.undo(wire.MethodUndo, wire.UndoRequest{ChangeSelector: selector, Hunk: &hunk, Token: shown.Token})
		}}}
		for _, hunk := range diff.Hunks {
			hunks.items = append(hunks.items, wire.Item{Label: hunkLabel(diff, hunk)})
		}
		c.in.open(hunks)
	})
}

// undo shows what an undo or a redo would do, and does exactly that after a yes.
func (in *inbox) undo(method string, params wire.UndoRequest) {
	trial := params
	trial.DryRun = true
	request(in, method, trial, func(plan wire.UndoResult) {
		if len(plan.Steps) == 0 {
			in.notice = strings.Join(append([]string{plan.Message}, plan.Left...), " ")
			return
		}
		if params.Hunk == nil {
			params.Token = plan.Token
		}
		text := "Take back " + plan.Title + "?"
		if params.Hunk != nil {
			text = "Take back this hunk of " + plan.Title + "?"
		}
		in.open(&question{
			text: text,
			details: func(width int) []string {
				return previewRows(&wire.Preview{Impacts: slices.DeleteFunc([]wire.Impact{
					{Title: "This will:", Lines: plan.Steps}, {Title: "These stay as they are:", Lines: plan.Left}, {Title: "Not saved:", Lines: plan.NotCovered},
				}, func(impact wire.Impact) bool { return len(impact.Lines) == 0 })}, width)
			},
			yes: func() { request(in, method, params, func(done wire.UndoResult) { in.notice = done.Message }) },
		})
	})
}
