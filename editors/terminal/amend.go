package terminal

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/preview"
)

// maxCommand is how many characters a command can be given in the inbox itself.
const maxCommand = 1 << 16

// amend lets the user change the approval's call, and then approve their version.
func (in *inbox) amend(a *wire.Approval) {
	command := a.Amend.Command
	switch {
	case command == "":
		in.amendFiles(a)
	case strings.Contains(command, "\n"):
		in.editText("command.sh", command, func(edited string) {
			edited = strings.TrimSuffix(edited, "\n")
			in.open(&question{
				approval: a.ID, text: "Approve your version? " + a.Amend.Covers,
				details: func(width int) []string { return paragraph(cyan, " │ ", display.VisibleLines(edited), width) },
				yes:     func() { in.sendAmendment(a, wire.Amendment{Command: edited}) },
			})
		})
	default:
		text := []rune(command)
		in.open(&lineEditor{
			approval: a.ID, title: "Amend the command. " + a.Amend.Covers, verb: "approve this version", limit: maxCommand, text: text, cursor: len(text),
			send: func(edited string) { in.sendAmendment(a, wire.Amendment{Command: edited}) },
		})
	}
}

func (in *inbox) sendAmendment(a *wire.Approval, amendment wire.Amendment) {
	in.answer(a, "Amended", wire.Answer{Choice: wire.Amend, Amendment: &amendment})
}

// fileAmendment is the user's version of an edit, while they make it.
type fileAmendment struct {
	menu
	files  []wire.Diff
	hunks  []hunkChoice   // one for each item of the menu
	edited map[int]string // by the index of the file
}

// hunkChoice says whether one hunk is to be kept.
type hunkChoice struct {
	file, hunk int
	kept       bool
}

func (in *inbox) amendFiles(a *wire.Approval) {
	f := &fileAmendment{edited: map[int]string{}}
	if a.Preview != nil {
		f.files = a.Preview.Files
	}
	for file, diff := range f.files {
		for hunk := range diff.Hunks {
			if diff.Amendable {
				f.hunks = append(f.hunks, hunkChoice{file: file, hunk: hunk, kept: true})
			}
		}
	}
	f.menu = menu{approval: a.ID, title: "Amend the edit. " + a.Amend.Covers, verb: "approve this version", details: f.hunkRows}
	f.pick = func(wire.Item) { in.sendAmendment(a, f.amendment()) }
	f.actions = []action{
		{keySpace, "keep or leave out", f.toggle},
		{"e", "edit the text", func(index int) {
			file := f.hunks[index].file
			in.editText(filepath.Base(f.files[file].Path), f.text(file), func(edited string) {
				f.edited[file] = edited
				f.relabel()
			})
		}},
	}
	f.relabel()
	in.open(f)
}

// toggle keeps a hunk or leaves it out. In an edited file it drops the edits instead.
func (f *fileAmendment) toggle(index int) {
	choice := &f.hunks[index]
	if _, edited := f.edited[choice.file]; edited {
		delete(f.edited, choice.file)
	} else {
		choice.kept = !choice.kept
	}
	f.relabel()
}

func (f *fileAmendment) relabel() {
	f.items = nil
	for _, choice := range f.hunks {
		mark, detail := "[x]", ""
		if _, edited := f.edited[choice.file]; edited {
			mark, detail = "[e]", "you edited this file"
		} else if !choice.kept {
			mark, detail = "[ ]", "left out"
		}
		diff := &f.files[choice.file]
		f.items = append(f.items, wire.Item{Label: fmt.Sprint(mark, " ", hunkLabel(diff, diff.Hunks[choice.hunk])), Detail: detail})
	}
}

func (f *fileAmendment) hunkRows(index, width int) []string {
	choice := f.hunks[index]
	diff := &f.files[choice.file]
	edited, ok := f.edited[choice.file]
	if !ok {
		return hunkRows(diff, choice.hunk, width)
	}
	unified := preview.Text("file", diff.Before, display.VisibleLines(edited)).Unified
	return append(paragraph(bold, " ", diff.Path+", as you edited it", width), unifiedRows(unified, width)...)
}

// kept lists the indexes of a file's hunks that are to be kept.
func (f *fileAmendment) kept(file int) (indexes []int) {
	for _, choice := range f.hunks {
		if choice.file == file && choice.kept {
			indexes = append(indexes, choice.hunk)
		}
	}
	return indexes
}

// text is what a file would hold after the user's version.
func (f *fileAmendment) text(file int) string {
	if edited, ok := f.edited[file]; ok {
		return edited
	}
	return withHunks(&f.files[file], f.kept(file))
}

func (f *fileAmendment) amendment() (amendment wire.Amendment) {
	for file := range f.files {
		leftOut := func(choice hunkChoice) bool { return choice.file == file && !choice.kept }
		if edited, ok := f.edited[file]; ok {
			amendment.Files = append(amendment.Files, wire.AmendedFile{File: file, Text: &edited})
		} else if slices.ContainsFunc(f.hunks, leftOut) {
			amendment.Files = append(amendment.Files, wire.AmendedFile{File: file, Hunks: f.kept(file)})
		}
	}
	return amendment
}
