package settings

import (
	"errors"
	"fmt"
	"slices"
)

// maxLines is how much of a proposal the user is shown. They must see all of it.
const maxLines = 24

// Errors of Propose and of Proposal.Change.
var (
	ErrNoChange = errors.New("the patch changes nothing")
	ErrOutdated = errors.New("these settings changed after the proposal was shown; propose it again")
)

// Proposal is a valid patch to the user's file that has not been saved.
type Proposal struct {
	// Lines say `path: before -> after` for every change, with secrets hidden.
	Lines []string

	changes []Change
}

// Propose validates a patch without writing. A patch is a JSON object: each
// key, which may be dotted, gets that whole value, and null removes it.
// vet sees the file's text before and after, and can refuse the patch.
func Propose(file, patch string, vet func(before, after string) error) (*Proposal, error) {
	if len(patch) > MaxSize {
		return nil, errors.New("the patch is larger than the limit of 1 MiB")
	}
	object, syntax := parseNode(patch)
	if syntax != nil {
		return nil, fmt.Errorf("the patch is not JSON: %w", syntax)
	}
	if object.kind != '{' {
		return nil, errors.New(`the patch must be a JSON object, such as {"presets": ["git-local"]}`)
	}
	if len(object.items) > maxLines {
		return nil, tooMany(len(object.items))
	}
	p := &Proposal{}
	var paths [][]string
	for _, member := range object.items {
		path, _, err := ParsePath(member.name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
		p.changes = append(p.changes, func(d document) (string, error) {
			if member.kind != 'n' {
				return d.set(path, member)
			}
			text, err := Unset(path)(d)
			if errors.Is(err, ErrNotFound) {
				return d.text, nil
			}
			return text, err
		})
	}
	before, after, err := Preview(file, p.changes...)
	if err == nil {
		err = vet(before, after)
	}
	if err != nil {
		return nil, err
	}
	old, _ := parseNode(before)
	next, _ := parseNode(after)
	p.Lines = describe(old, next)
	if p.Lines == nil {
		return nil, ErrNoChange
	}
	if len(p.Lines) > maxLines {
		return nil, tooMany(len(p.Lines))
	}
	p.changes = slices.Insert(p.changes, 0, func(d document) (string, error) {
		for _, path := range paths {
			if !sameValue(old.member(path[0]), d.root.member(path[0])) {
				return "", ErrOutdated
			}
		}
		return d.text, nil
	})
	return p, nil
}

// sameValue compares two values, of which nil is a missing one.
func sameValue(a, b *node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.format(layout{}) == b.format(layout{})
}

func tooMany(changes int) error {
	return fmt.Errorf("the patch makes %d changes, past the limit of %d; split it", changes, maxLines)
}

// Change returns the whole patch as one change. It fails with ErrOutdated if
// the keys that the patch names have changed since Propose.
func (p *Proposal) Change() Change { return All(p.changes...) }
