package undo

import (
	"errors"
	"fmt"
	"strings"

	"gatepost/workspace/display"
	"gatepost/workspace/preview"
)

// Diff compares two versions of a file. Where it has no text to show, its note says why.
func (c *Contents) Diff(path string, before, after Version) preview.Diff {
	diff := preview.Diff{Path: path, Change: preview.Edited}
	switch {
	case before.Type == Absent:
		diff.Change = preview.Created
	case after.Type == Absent:
		diff.Change = preview.Deleted
	}
	was, wasErr := c.text(before)
	is, isErr := c.text(after)
	switch {
	case wasErr != nil:
		diff.Note = "What it held is not shown: " + wasErr.Error() + "."
	case isErr != nil:
		diff.Note = "What it then held is not shown: " + isErr.Error() + "."
	case was != is:
		change := diff.Change
		diff = preview.Text(path, was, is)
		diff.Change = change
	}
	switch {
	case before.Type == Link || after.Type == Link:
		diff.Note += " It is a symbolic link."
	case before.Type == Folder || after.Type == Folder:
		diff.Note += " It is a folder."
	}
	if before.Type == after.Type && before.Mode != after.Mode {
		diff.Note += fmt.Sprintf(" Its mode changes from %o to %o.", before.Mode, after.Mode)
	}
	diff.Note = strings.TrimSpace(diff.Note)
	return diff
}

// text returns what a version holds, if that is a text of a size that is compared.
func (c *Contents) text(v Version) (string, error) {
	if v.Type == Link {
		return v.Text + "\n", nil
	}
	if v.Size > preview.MaxFile && v.Unsaved() == "" {
		return "", errors.New("it has " + display.Size(v.Size))
	}
	data, err := c.Read(v)
	if text := string(data); !strings.Contains(text, "\x00") {
		return text, err
	}
	return "", errors.New("it is binary")
}
