// Package patch reads patches and applies them to text. It touches no file.
//
// A patch is a unified diff, or an envelope: the format of the apply_patch tool,
// which runs from "*** Begin Patch" to "*** End Patch".
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Op is what a patch does to a file.
type Op int

// A Rename or Copy may change the text as well.
const (
	Modify Op = iota
	Create
	Delete
	Rename
	Copy
)

// File is the part of a patch for one file. Names are as the patch spells them,
// without git's prefixes: relative or absolute, and not cleaned.
type File struct {
	Old, New string // Old is empty for Create, New for Delete; they are equal for Modify
	Op       Op
	// Also lists the names that a tool reading the patch differently could write.
	Also    []string
	OldMode string // octal, such as 100644; empty when not stated
	NewMode string
	Binary  bool // Apply cannot give the new content

	hunks    []hunk
	envelope bool // it comes from an envelope
}

// Link reports whether the new file is a symbolic link. Its text is the target.
func (f File) Link() bool {
	return f.Op != Delete && strings.HasPrefix(strings.TrimLeft(f.NewMode, "0"), "12")
}

// Changes returns the lines that the patch removes from the file and those that it adds.
func (f File) Changes() (removed, added string) {
	var minus, plus strings.Builder
	for _, h := range f.hunks {
		for _, l := range h.lines {
			switch l.kind {
			case '-':
				minus.WriteString(l.text + "\n")
			case '+':
				plus.WriteString(l.text + "\n")
			}
		}
	}
	return minus.String(), plus.String()
}

type hunk struct {
	lines  []line
	start  int    // unified: how many lines precede it in the old file
	anchor string // envelope: a line that precedes it
	atEnd  bool   // envelope: it ends the file
}

type line struct {
	kind      byte   // ' ', '-' or '+'
	text      string // without its \n; a \r stays
	noNewline bool
}

// Parse reads either form. It names at least one file, or fails: whatever might
// be a change that it does not understand is an error.
func Parse(text string) ([]File, error) { return ParseStrip(text, guessStrip) }

// ParseStrip is Parse for a tool that drops the first strip components of each
// name in a unified diff, as patch -p and git apply do.
func ParseStrip(text string, strip int) ([]File, error) {
	lines := strings.Split(strings.TrimSuffix(file.TrimBOM(text), "\n"), "\n")
	var files []File
	var err error
	if start, ok := envelopeStart(lines); ok {
		files, err = parseEnvelope(lines, start)
	} else {
		files, err = parseUnified(lines, strip)
	}
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("the patch names no file")
	}
	for i := range files {
		if err := files[i].finish(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// finish checks the names and leaves in Also only what adds to Old and New.
func (f *File) finish() error {
	if f.Op != Create && f.Old == "" || f.Op != Delete && f.New == "" {
		return errors.New("the patch has a change without a file name")
	}
	slices.Sort(f.Also)
	f.Also = slices.DeleteFunc(slices.Compact(f.Also), func(name string) bool { return name == "" || name == f.Old || name == f.New })
	if slices.ContainsFunc(append([]string{f.Old, f.New}, f.Also...), func(name string) bool { return strings.ContainsAny(name, "\x00\r") }) {
		return errors.New("a file name in the patch holds a NUL or a carriage return")
	}
	return nil
}

// lineError never quotes the line, which may hold a secret.
func lineError(index int, problem string) error {
	return fmt.Errorf("line %d of the patch %s", index+1, problem)
}

func isBodyLine(text string) bool {
	return text == "" || text == "\r" || text[0] == ' ' || text[0] == '-' || text[0] == '+'
}

// bodyLine reads a line of a hunk. An empty one is context that lost its space.
func bodyLine(text string) line {
	if text == "" || text == "\r" {
		return line{kind: ' ', text: text}
	}
	return line{kind: text[0], text: text[1:]}
}
