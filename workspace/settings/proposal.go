package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxLines is how much of a proposal the user is shown. They must see all of it.
const maxLines = 24

// Errors of Propose and Apply.
var (
	ErrNoChange = errors.New("the patch changes nothing")
	ErrOutdated = errors.New("these settings changed after the proposal was shown; propose it again")
)

// Proposal is a valid patch to the user's file that has not been saved.
type Proposal struct {
	// Lines say `path: before -> after` for every change, with secrets hidden.
	Lines []string

	file    string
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
	} else if object.kind != '{' {
		return nil, errors.New(`the patch must be a JSON object, such as {"presets": ["git-local"]}`)
	} else if len(object.items) > maxLines {
		return nil, tooMany(len(object.items))
	}
	p := &Proposal{file: file}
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
	} else if len(p.Lines) > maxLines {
		return nil, tooMany(len(p.Lines))
	}
	p.changes = slices.Insert(p.changes, 0, func(d document) (string, error) {
		for _, path := range paths {
			if was, is := old.member(path[0]), d.root.member(path[0]); (was == nil) != (is == nil) || was != nil && was.format(layout{}) != is.format(layout{}) {
				return "", ErrOutdated
			}
		}
		return d.text, nil
	})
	return p, nil
}

func tooMany(changes int) error {
	return fmt.Errorf("the patch makes %d changes, past the limit of %d; split it", changes, maxLines)
}

// Change returns the whole patch as one change. It fails with ErrOutdated if
// the keys that the patch names have changed since Propose.
func (p *Proposal) Change() Change { return All(p.changes...) }

// Apply saves the patch, unless the keys it names have changed since Propose.
func (p *Proposal) Apply() error { return Edit(p.file, p.changes...) }

// row is one leaf of a file. The id of a list's item includes its value.
type row struct {
	id, path, value, shown string
	// table is the permission table that the row is in; order matters there.
	table string
}

func flatten(rows []row, n, safe *node, path []string) []row {
	id := fmt.Sprintf("%q", path)
	dotted := strings.Join(path, ".")
	switch {
	case n.kind == '{' && (len(n.items) > 0 || len(path) == 0):
		for i, item := range n.items {
			rows = flatten(rows, item, safe.items[i], append(slices.Clip(path), item.name))
		}
		return rows
	case n.kind == '[' && len(n.items) > 0:
		for i, item := range n.items {
			value := item.format(layout{})
			rows = append(rows, row{id + value, dotted + "[]", value, safe.items[i].format(layout{}), ""})
		}
		return rows
	}
	return append(rows, row{id, dotted, n.format(layout{}), safe.format(layout{}), tableOf(path)})
}

func tableOf(path []string) string {
	start := 0
	if path[0] == "projectConfig" {
		start = 2
	}
	switch {
	case len(path) > start+1 && (path[start] == "permission" || path[start] == "tools"):
		return strings.Join(path[:start+1], ".")
	case len(path) > start+2 && path[start] == "profiles":
		return strings.Join(path[:start+2], ".")
	}
	return ""
}

// describe lists the differences between two files. Since a table's last match
// wins, it also says where a new or moved entry goes.
func describe(old, next *node) (lines []string) {
	const none = "(none)"
	before, after := flatten(nil, old, masked(old, ""), nil), flatten(nil, next, masked(next, ""), nil)
	places := map[string][]int{} // several, if a key or an item repeats
	for i, r := range before {
		places[r.id] = append(places[r.id], i)
	}
	kept := make([]bool, len(before))
	furthest := map[string]int{}
	for i, r := range after {
		was, changed, placed := none, true, r.table != ""
		if at := places[r.id]; len(at) > 0 {
			places[r.id], kept[at[0]] = at[1:], true
			was, changed = before[at[0]].shown, before[at[0]].value != r.value
			placed = placed && at[0] < furthest[r.table]
			furthest[r.table] = max(furthest[r.table], at[0])
		}
		line := r.path + ": " + was + " -> " + r.shown
		switch {
		case placed && i+1 < len(after) && after[i+1].table == r.table:
			lines = append(lines, line+" (before "+after[i+1].path+")")
		case placed && was != none:
			lines = append(lines, line+" (moved to the end)")
		case changed:
			lines = append(lines, line)
		}
	}
	for i, r := range before {
		if !kept[i] {
			lines = append(lines, r.path+": "+r.shown+" -> "+none)
		}
	}
	return lines
}
