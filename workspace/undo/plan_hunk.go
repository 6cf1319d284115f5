package undo

import (
	"errors"
	"maps"
	"slices"

	"gatepost/workspace/preview"
)

var errNotOneFile = errors.New("a hunk needs one change to one file")

// keepHunkOfChange narrows the one selected change to one of its hunks.
func (p *planner) keepHunkOfChange(hunk int) (err error) {
	chains := slices.Collect(maps.Values(p.chains))
	if len(chains) != 1 || len(chains[0]) != 1 {
		return errNotOneFile
	}
	change := &chains[0][0]
	change.Before, err = p.withoutHunk(change.Before, change.After, hunk)
	return err
}

// keepHunkOfStep narrows the one planned step to one of its hunks.
func (p *planner) keepHunkOfStep(hunk int) (err error) {
	if len(p.Steps) != 1 {
		return errNotOneFile
	}
	step := &p.Steps[0]
	step.After, err = p.withoutHunk(step.After, step.Before, hunk)
	return err
}

// withoutHunk returns the later of two versions with one hunk taken back. Unless
// that is the whole change, the rest stays, and so the change does not count as undone.
func (p *planner) withoutHunk(earlier, later Version, hunk int) (Version, error) {
	before, beforeErr := p.contents.Read(earlier)
	after, afterErr := p.contents.Read(later)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return earlier, err
	}
	text, ok := preview.WithoutHunk(string(before), string(after), hunk)
	if !ok {
		return earlier, errors.New("the change has no such hunk")
	}
	if earlier.Type != Regular || later.Type != Regular || text == string(before) && earlier.Mode == later.Mode {
		return earlier, nil
	}
	clear(p.reverts)
	return p.store.withText(later, text)
}
