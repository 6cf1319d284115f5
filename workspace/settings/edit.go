package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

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

func errTooLarge(path string) error { return fmt.Errorf("%s would pass its limit of 1 MiB", path) }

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
	}
	if len(after) > MaxSize {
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
