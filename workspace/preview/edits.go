package preview

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"gatepost/workspace/file"
)

const (
	tooLarge = "The text is larger than 4 MiB, so no diff is shown."
	missing  = "The file does not exist."
)

// content is a file as a preview sees it.
type content struct {
	text    string
	exists  bool
	problem string // a sentence, when there is a file but no text
}

func read(path string) content {
	text, err := file.ReadText(path, MaxFile)
	c := content{exists: !file.Missing(err)}
	switch {
	case !c.exists:
	case errors.Is(err, file.ErrTooLarge):
		c.problem = tooLarge
	case errors.Is(err, file.ErrNotRegular):
		c.problem = "This is not a regular file."
	case err != nil:
		c.problem = fmt.Sprintf("The file cannot be read: %v.", cmp.Or(errors.Unwrap(err), err))
	case binary(text):
		c.problem = "The file is binary, so no diff is shown."
	default:
		c.text = text
	}
	return c
}

// start begins the Diff of a write to c, and reports whether there is text to compare.
func (c content) start(path string) (Diff, bool) {
	d := Diff{Path: path, Change: Edited, Note: c.problem}
	if !c.exists {
		d.Change = Created
	}
	return d, c.problem == ""
}

func (d *Diff) finish(before, after string) {
	if d.Change == Created && after == "" {
		d.note("The new file is empty.")
	}
	d.compare(before, after)
}

// Write previews replacing the file at an absolute path with text.
func Write(path, text string) Diff {
	c := read(path)
	d, ok := c.start(path)
	if ok {
		d.finish(c.text, file.TrimBOM(text))
	}
	return d
}

// Append previews adding text to the end of a file.
func Append(path, text string) Diff {
	c := read(path)
	d, ok := c.start(path)
	if ok {
		d.finish(c.text, c.text+text)
	}
	return d
}

// Replacement changes Old, which must occur exactly once unless All is set, to
// New. An empty Old stands for a file that is empty or missing.
type Replacement struct {
	Old, New string
	All      bool
}

// Edit previews replacements, made in order and regardless of line ends. If one
// cannot apply, Note says why, and Unified alone shows what was asked for.
func Edit(path string, edits []Replacement) Diff {
	c := read(path)
	d, ok := c.start(path)
	if !ok {
		return d
	}
	before := toLF(c.text)
	text := before
	for i, e := range edits {
		old, replacement := toLF(e.Old), toLF(e.New)
		var problem string
		switch n := strings.Count(text, old); {
		case old != "" && !c.exists && text == "":
			problem = "the file does not exist"
		case old == "" && text != "":
			problem = "it names no text to replace, and the file is not empty"
		case n == 0:
			problem = "the text to replace is not in the file"
		case n > 1 && !e.All:
			problem = fmt.Sprintf("the text to replace occurs %d times", n)
		case len(text)+n*(len(replacement)-len(old)) > MaxFile:
			d.note(tooLarge)
			return d
		default:
			text = strings.ReplaceAll(text, old, replacement)
			continue
		}
		d.Change, d.Unified = Edited, requested(path, edits)
		if len(edits) == 1 {
			d.note("The edit cannot apply: " + problem + ".")
		} else {
			d.note(fmt.Sprintf("Edit %d of %d cannot apply: %s.", i+1, len(edits), problem))
		}
		return d
	}
	d.finish(before, text)
	return d
}

// requested shows edits by themselves, since an agent that matches loosely may
// yet make them.
func requested(path string, edits []Replacement) string {
	var before, after strings.Builder
	for _, e := range edits {
		before.WriteString(e.Old + "\n")
		after.WriteString(e.New + "\n")
	}
	return Text(path, before.String(), after.String()).Unified
}

// Delete previews removing what is at path. A link is not followed.
func Delete(path string) Diff {
	d := Diff{Path: path, Change: Deleted}
	st, _ := file.Lstat(path)
	if st.Mode&fs.ModeSymlink != 0 {
		target, _ := os.Readlink(path)
		d.note("This is a link to " + valid(target) + ", which stays.")
	} else if st.Mode.IsDir() {
		var t tally
		d.note("This is a folder with " + t.add(path, true).String() + ".")
	} else {
		d.remove(read(path))
	}
	return d
}

func (d *Diff) remove(c content) {
	switch {
	case !c.exists:
		d.note(missing)
	case c.problem != "":
		d.note(c.problem)
	case c.text == "":
		d.note("The file is empty.")
	default:
		d.compare(c.text, "")
	}
}
