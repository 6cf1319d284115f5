package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/preview"
)

// Previews prepares the diffs of settings files for an editor.
func Previews(r *redact.Redactor, diffs ...preview.Diff) *wire.Preview {
	p := &wire.Preview{Files: []wire.Diff{}, Impacts: []wire.Impact{}}
	for _, diff := range diffs {
		p.Files = append(p.Files, ShowDiff(diff, "", r.Output))
	}
	p.Summary = summarise(p)
	return p
}

// ShowDiff prepares a diff for an editor, with its paths relative to top where they lie in it.
func ShowDiff(d preview.Diff, top string, hide func(string) string) wire.Diff {
	if before, after := hide(d.Before), hide(d.After); before != d.Before || after != d.After {
		hidden := preview.Text(d.Path, before, after)
		d.Before, d.After, d.Unified, d.Hunks = hidden.Before, hidden.After, hidden.Unified, hidden.Hunks
		d.Note = strings.TrimSpace(d.Note + " Secrets are hidden, and so is any change to one.")
	}
	name := func(path string) string { return display.Visible(hide(display.Path(path, top, ""))) }
	shown := wire.Diff{
		Path: name(d.Path), OldPath: name(d.OldPath), URI: string(uri.File(cmp.Or(d.OldPath, d.Path))), Change: d.Change,
		Before: display.VisibleLines(d.Before), After: display.VisibleLines(d.After), Unified: display.VisibleLines(hide(d.Unified)),
		Hunks: []wire.Hunk{}, Added: d.Added, Removed: d.Removed, Note: display.Visible(hide(d.Note)),
	}
	for _, hunk := range d.Hunks {
		lines := []string{}
		for _, line := range hunk.Added {
			lines = append(lines, display.VisibleLines(line))
		}
		shown.Hunks = append(shown.Hunks, wire.Hunk{Line: hunk.Line, Removed: hunk.Removed, Added: lines})
	}
	return shown
}

func summarise(p *wire.Preview) string {
	var pieces []string
	added, removed := 0, 0
	for _, file := range p.Files {
		added, removed = added+file.Added, removed+file.Removed
	}
	if len(p.Files) == 1 {
		pieces = append(pieces, fmt.Sprintf("%s %s: +%d −%d", p.Files[0].Change, p.Files[0].Path, added, removed))
	} else if len(p.Files) > 1 {
		pieces = append(pieces, fmt.Sprintf("%d files: +%d −%d", len(p.Files), added, removed))
	}
	for _, impact := range p.Impacts {
		pieces = append(pieces, impact.Title)
	}
	switch {
	case len(pieces) > 0:
		return strings.Join(slices.Compact(pieces), "; ")
	case p.Pending:
		return "Working out what would change…"
	}
	return "There is no preview."
}
