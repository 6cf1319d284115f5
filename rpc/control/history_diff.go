package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/file"
	"gatepost/workspace/preview"
	"gatepost/workspace/undo"
)

// ChangeDiff shows the changes that a selector names, without their secrets.
func (c *Control) ChangeDiff(ctx context.Context, viewer Viewer, selector *wire.ChangeSelector) (wire.ChangeDiff, error) {
	shown := wire.ChangeDiff{Files: []wire.Diff{}}
	picks, err := c.pick(ctx, viewer, selector, undo.ToolCall)
	if err != nil {
		return shown, err
	}
	var all []undo.Change
	for _, p := range picks {
		changes, err := p.changes(ctx)
		if err != nil {
			return shown, err
		}
		all = append(all, changes...)
		files := filesAmong(changes)
		room := min(len(files), maxFiles-len(shown.Files))
		shown.Files = append(shown.Files, p.diffs(files[:room])...)
		shown.MoreFiles += len(files) - room
		shown.Git = append(shown.Git, p.describeGit(changes)...)
	}
	shown.Token = tokenOf(all)
	return shown, nil
}

// changes returns what the picked calls changed. Unreviewed changes end in the files as they are now.
func (p *picked) changes(ctx context.Context) ([]undo.Change, error) {
	if p.span != wire.SpanUnreviewed {
		return p.Net(p.calls, p.paths), nil
	}
	plan, err := p.Plan(ctx, p.selection())
	if err != nil {
		return nil, err
	}
	var changes []undo.Change
	for _, step := range plan.Steps {
		changes = append(changes, undo.Change{Kind: step.Kind, Path: step.Path, Before: step.After, After: step.Before})
	}
	return changes, nil
}

func (h *history) diffs(changes []undo.Change) (diffs []wire.Diff) {
	if len(changes) == 0 {
		return nil
	}
	contents := h.place.Undo().Contents()
	defer contents.Close()
	_ = h.place.FindSecrets(FullSearch) // for an agent, it has succeeded
	for _, change := range changes {
		diff := contents.Diff(change.Path, change.Before, change.After)
		// The redactor knows only the values that such a file holds now.
		if h.place.Engine.Hidden(h.place.View, change.Path) {
			diff = preview.Diff{
				Path: diff.Path, Change: diff.Change, Added: diff.Added, Removed: diff.Removed,
				Note: "It is a secret file, or one that a rule hides, so its text is not shown.",
			}
		}
		diffs = append(diffs, approval.ShowDiff(diff, h.top, h.place.Redactor().Output))
	}
	return diffs
}

// tokenOf stands for some changes.
func tokenOf(changes []undo.Change) string {
	var texts []string
	for i := range changes {
		texts = append(texts, fmt.Sprint(changes[i]))
	}
	return file.DigestList(texts...)
}

// checkHunk fails unless the hunks that the user was shown are those of the one picked file.
func (p *picked) checkHunk(ctx context.Context, token string) error {
	changes, err := p.changes(ctx)
	if err != nil {
		return err
	}
	if token != "" && token != tokenOf(changes) {
		return undo.ErrOutdated
	}
	files := filesAmong(changes)
	if len(files) != 1 {
		return errors.New("a hunk needs one change to one file; name the file and the call")
	}
	contents := p.place.Undo().Contents()
	defer contents.Close()
	real := contents.Diff(files[0].Path, files[0].Before, files[0].After)
	samePlace := func(a preview.Hunk, b wire.Hunk) bool { return a.Line == b.Line && a.Removed == b.Removed }
	if !slices.EqualFunc(real.Hunks, p.diffs(files)[0].Hunks, samePlace) {
		return errors.New("this diff hides a change to a secret, so only the whole file can be taken back")
	}
	return nil
}
