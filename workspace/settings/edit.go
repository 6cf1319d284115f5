package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/file"
)

// A Change is one step of an Edit.
type Change func(document) (string, error)

// Raw is a value that is already JSON, comments allowed.
type Raw string

// ErrNotFound is the error of a change that has nothing to remove.
var ErrNotFound = errors.New("not found in the settings file")

// Edit applies all the changes to the user's file, or none. It keeps comments,
// order, encoding, line ends and links. It refuses a file that does not parse,
// and changes that would give it a new problem.
func Edit(path string, changes ...Change) error {
	return file.Update(path, 0o600, func(old []byte) ([]byte, error) {
		before, after, err := apply(path, old, changes)
		if err != nil || after == before {
			return old, err
		}
		data, err := file.EncodeLike(old, after)
		if len(data) > MaxSize {
			return nil, errTooLarge(path)
		}
		return data, err
	})
}

func errTooLarge(file string) error { return fmt.Errorf("%s would pass its limit of 1 MiB", file) }

// Preview returns the file's text before and after an Edit, and writes nothing.
// Secrets are not hidden.
func Preview(path string, changes ...Change) (before, after string, err error) {
	old, _, err := file.ReadBytes(path, MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	return apply(path, old, changes)
}

// Rewrite applies changes to the text of any JSON object, such as an agent's own
// settings. It adds no comment and no trailing comma that the text lacks.
func Rewrite(text string, changes ...Change) (string, error) {
	for _, change := range changes {
		root, syntax := parseNode(text)
		if syntax != nil {
			line, _ := position(text, syntax.offset)
			return "", fmt.Errorf("line %d: %w", line, syntax)
		}
		var err error
		text, err = change(document{text, root})
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

const emptyFile = "{}\n"

func apply(path string, old []byte, changes []Change) (before, after string, err error) {
	before = file.Decode(old)
	if old == nil {
		before = emptyFile
	}
	first := Parse(User, path, before)
	if !first.Parsed() {
		return "", "", fmt.Errorf("%s; nothing was changed", first.problems[0])
	}
	after, err = Rewrite(before, changes...)
	if err != nil {
		return "", "", err
	} else if len(after) > MaxSize {
		return "", "", errTooLarge(path)
	}
	return before, after, Worsened(first.problems, Parse(User, path, after).problems)
}

// Worsened returns as an error the first problem that after adds to before.
func Worsened(before, after []Problem) error {
	known := map[string]int{}
	for _, p := range before {
		known[p.Message]++
	}
	for _, p := range after {
		known[p.Message]--
		if known[p.Message] < 0 {
			return errors.New("not saved, because the file would have this problem: " + strings.TrimSuffix(p.Message, ignored))
		}
	}
	return nil
}

func toNode(value any) (*node, error) {
	raw, ok := value.(Raw)
	if !ok {
		data, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		raw = Raw(data)
	}
	n, err := parseNode(string(raw))
	if err != nil {
		return nil, fmt.Errorf("the value is not JSON: %w", err)
	}
	return n, nil
}

// find follows path as far as it exists, and returns the rest of it. In a
// list, a name is an index from 0.
func (d document) find(path []string) (parent, n *node, rest []string, err error) {
	for n, rest = d.root, path; len(rest) > 0; rest = rest[1:] {
		if i, err := strconv.Atoi(rest[0]); err == nil && n.kind == '[' && i >= 0 && i < len(n.items) {
			parent, n = n, n.items[i]
			continue
		} else if n.member(rest[0]) == nil {
			break
		}
		parent, n = n, n.member(rest[0])
		if slices.ContainsFunc(parent.items, func(other *node) bool { return other != n && other.name == n.name }) {
			return nil, nil, nil, fmt.Errorf("%s appears twice in the settings file (line %d); join the two first", quote(n.name), n.line)
		}
	}
	return parent, n, rest, nil
}

// nest wraps value in the objects that path names, and returns the outermost member.
func nest(path []string, value *node) *node {
	member := *value
	if len(path) > 1 {
		member = node{kind: '{', items: []*node{nest(path[1:], value)}}
	}
	member.name = path[0]
	return &member
}

// Set gives the key at path a value, which is Raw or anything JSON can encode.
// A new key goes last in its object.
func Set(path []string, value any) Change {
	return func(d document) (string, error) {
		v, err := toNode(value)
		if err != nil {
			return "", err
		}
		return d.set(path, v)
	}
}

func (d document) set(path []string, value *node) (string, error) {
	_, n, rest, err := d.find(path)
	switch {
	case err != nil:
		return "", err
	case len(rest) == 0:
		return d.replace(n, value), nil
	case n.kind == '{':
		return d.insert(n, nest(rest, value)), nil
	case n.kind == 'n':
		return d.replace(n, &node{kind: '{', items: []*node{nest(rest, value)}}), nil
	case slices.Contains(actions, action(n)) || action(n) == NoOpinion: // a shorthand keeps its meaning
		object := &node{kind: '{', items: []*node{nest(rest, value)}}
		if rest[0] != "*" || len(rest) > 1 {
			object.items = slices.Insert(object.items, 0, nest([]string{"*"}, n))
		}
		return d.replace(n, object), nil
	}
	return "", fmt.Errorf("%s is not an object", quote(n.name))
}

// All returns the changes, in order, as one.
func All(changes ...Change) Change {
	return func(d document) (string, error) { return Rewrite(d.text, changes...) }
}

// Vetted lets vet refuse a change, given the text before and after it.
func Vetted(change Change, vet func(before, after string) error) Change {
	return func(d document) (string, error) {
		after, err := change(d)
		if err != nil {
			return "", err
		}
		return after, vet(d.text, after)
	}
}

// Unset removes the key at path, or fails with ErrNotFound.
func Unset(path []string) Change {
	return func(d document) (string, error) {
		parent, n, rest, err := d.find(path)
		if err != nil {
			return "", err
		} else if len(rest) > 0 || parent == nil {
			return "", fmt.Errorf("%s was %w", quote(strings.Join(path, ".")), ErrNotFound)
		}
		return d.remove(parent, n), nil
	}
}

// Append adds to the list at path those values that it does not have.
func Append[T any](path []string, values ...T) Change {
	return func(d document) (string, error) {
		_, list, rest, err := d.find(path)
		if err != nil {
			return "", err
		}
		if len(rest) > 0 || list.kind == 'n' {
			list = nil
		} else if list.kind != '[' {
			return "", fmt.Errorf("%s is not a list", quote(list.name))
		}
		have := map[string]bool{}
		if list != nil {
			for _, item := range list.items {
				have[item.format(layout{})] = true
			}
		}
		var items []*node
		for _, value := range values {
			item, err := toNode(value)
			if err != nil {
				return "", err
			}
			if text := item.format(layout{}); !have[text] {
				items, have[text] = append(items, item), true
			}
		}
		switch {
		case items == nil:
			return d.text, nil
		case list == nil:
			return d.set(path, &node{kind: '[', items: items})
		}
		return d.insert(list, items...), nil
	}
}

// In returns the path of a key for one canonical root, or for all when root is empty.
func In(root string, path ...string) []string {
	if root == "" {
		return path
	}
	return append([]string{"projectConfig", root}, path...)
}

// AddRules appends to "rules" for one canonical root, or for all when root is
// empty. A rule that is there already is not added again.
func AddRules(root string, rules ...Rule) Change { return Append(In(root, "rules"), rules...) }

// RemoveRule removes a rule that AddRules added or a Layer listed, or fails
// with ErrNotFound. A listed rule is found however the file spells its root.
func RemoveRule(root string, rule Rule) Change {
	return func(d document) (string, error) {
		scopes := []*node{d.root}
		if projects := d.root.member("projectConfig"); root != "" && projects == nil {
			scopes = nil
		} else if root != "" {
			scopes = projects.items
		}
		scratch := reader{&File{}, &scope{}}
		scratch.problems = make([]Problem, maxProblems) // full, so that nothing is reported
		var list, found *node
		for _, s := range scopes {
			rules := s.member("rules")
			if rules == nil {
				continue
			}
			for _, item := range rules.items {
				onLine := item.line == rule.Line
				if scratch.rule(item).same(rule) && (onLine || found == nil && s.name == root) {
					list, found = rules, item
				}
			}
		}
		if found == nil {
			return "", fmt.Errorf("the rule was %w", ErrNotFound)
		}
		return d.remove(list, found), nil
	}
}

func (rule Rule) same(other Rule) bool {
	fields := func(r Rule) [8]string {
		return [...]string{r.Tool, r.Action, r.Command, r.Program, r.Subcommand, r.PathGlob, r.Pattern, r.Reason}
	}
	return fields(rule) == fields(other) && rule.Imported == other.Imported &&
		slices.Equal(rule.CommandPrefix, other.CommandPrefix) && slices.Equal(rule.Clears, other.Clears)
}
