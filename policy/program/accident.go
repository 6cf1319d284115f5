package program

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// maxCompared is the size of the largest file whose text is looked at to tell what a write would lose.
const maxCompared = 32 << 20

// storedRead is the effect of printing the version of a file that git or an archive holds.
var storedRead = effect.Effect{Op: effect.Read, Stored: true}

// accident notes that the part at a position loses something that its author
// evidently means to keep. No allow rule for the command covers that.
func (r *Runner) accident(at int, why string) { r.Trace.Note(at, effect.Destructive, 0, why) }

// HasContent reports whether a real path is a regular file with more than a line end in it.
func HasContent(real string) bool {
	info, err := os.Stat(real)
	return err == nil && info.Mode().IsRegular() && info.Size() > 1
}

// unsaved reports whether a file holds something that git could not give back.
func (r *Runner) unsaved(real string) bool {
	if !HasContent(real) {
		return false
	}
	repo, name := r.inRepo(real)
	if repo == nil {
		return !r.Trace.Scratch(real)
	}
	return repo.Changed(name)
}

func (r *Runner) tracked(real string) bool {
	repo, name := r.inRepo(real)
	return repo != nil && repo.Tracked(name)
}

// inRepo returns the repository that holds a file, or nil, and git's name for the file.
func (r *Runner) inRepo(real string) (*git.Repo, string) {
	repo := r.Trace.Repo(filepath.Dir(real))
	if repo == nil {
		return nil, ""
	}
	rel, _ := file.Rel(repo.Top, real)
	return repo, filepath.ToSlash(rel)
}

// anyBefore reports whether a part before an index has an effect that passes a test.
func (r *Runner) anyBefore(index int, test func(effect.Effect) bool) bool {
	r.Trace.Step(index / 16)
	return slices.ContainsFunc(r.Trace.Parts[:index], func(p effect.Part) bool { return p.Has(test) })
}

// writtenBefore reports whether a part before an index writes a real path.
func (r *Runner) writtenBefore(index int, real string) bool {
	return r.anyBefore(index, func(e effect.Effect) bool { return e.Op == effect.Write && e.Real == real })
}

// truncatesInput notes a write that empties a file which the same command is yet
// to read. first is the index of that command's first part.
func (r *Runner) truncatesInput(at int, write *effect.Effect, first int) {
	name := filepath.Base(write.Path)
	if write.Reach != nil {
		name = "each file"
	} else if !HasContent(write.Real) && !r.writtenBefore(first, write.Real) {
		return
	}
	r.accident(at, "It empties "+name+" before reading it, so what the file holds would be lost. Write to another file first, or edit in place.")
}

// restores notes a write that puts a stored version of a file in place of uncommitted work.
func (r *Runner) restores(at int, write *effect.Effect, versions []string) {
	// A version from another folder is of the file before a move, or is named by mistake.
	isVersion := func(path string) bool {
		return file.Within(path, write.Real) || filepath.Base(path) == filepath.Base(write.Real) && r.tracked(write.Real)
	}
	if !slices.ContainsFunc(versions, isVersion) {
		return
	}
	if write.Reach != nil {
		r.accident(at, "It replaces each file with a stored version, which discards their uncommitted changes.")
		return
	}
	copied := func(e effect.Effect) bool { return e.Op == effect.Write && e.Other == write.Real }
	if r.unsaved(write.Real) && !r.anyBefore(at-1, copied) {
		r.accident(at, "It replaces "+filepath.Base(write.Path)+" with a stored version, which discards its uncommitted changes. Write that version to another file.")
	}
}

// dropsLines notes a sed script that leaves nothing of a file which it edits in
// place. real is empty unless the word names one file, and quiet stands for -n.
func (s *Step) dropsLines(file word.Word, real string, script Script, quiet bool) {
	silent := quiet && !script.Prints
	if !silent && script.Drops == 0 {
		return
	}
	name, written := "each file", s.writtenBefore(s.At-1, real)
	if real != "" {
		name = file.Text
	}
	switch {
	case real != "" && !written && !HasContent(real):
	case silent:
		s.accident(s.At, "With -n and no command that prints, `"+s.name+" -i` leaves "+name+" empty. Leave out -n.")
	case script.Drops == allLines || !written && fitsIn(real, script.Drops):
		s.accident(s.At, "The script drops every line, so `"+s.name+" -i` leaves "+name+" empty.")
	}
}

// fitsIn reports whether a file has at most so many lines.
func fitsIn(real string, lines int) bool {
	text, err := file.ReadText(real, maxCompared)
	return err == nil && strings.Count(strings.TrimRight(text, "\r\n"), "\n") < lines
}

// holdsOnly reports whether a file holds nothing but a text, blanks aside.
func holdsOnly(real, text string) bool {
	// UTF-16 and CRLF can each double the size.
	old, err := file.ReadText(real, 4*int64(len(text))+64)
	return err == nil && slices.Equal(strings.Fields(old), strings.Fields(text))
}

// creates notes a patch that adds a file in place of one that holds other text.
func (s *Step) creates(name word.Word, real, text string) {
	if s.Trace.Removed(real) || !HasContent(real) || s.Trace.Scratch(real) {
		return
	}
	if old, err := file.ReadText(real, maxCompared); err != nil || file.UnixLines(old) != file.UnixLines(text) {
		s.accident(s.At, "The patch adds "+name.Text+" as a new file, but it exists, with other text. Read it and update it, or choose another name.")
	}
}

// packsInto gives the part the effect of writing an archive, and notes one that is
// evidently the first of the files to pack: a text file with no archive's name.
func (s *Step) packsInto(archive word.Word) {
	if !s.use.Has("-c --create") {
		s.Path(archive, effect.Write, nil)
		return
	}
	s.output(archive)
	name := strings.ToLower(filepath.Base(archive.Text))
	if strings.Contains(name, ".tar") || catalog.Listed(".tgz .tbz .tbz2 .txz .tzst .gz .bz2 .xz .zst", filepath.Ext(name)) || !archive.Known() {
		return
	}
	// Every archive holds NUL bytes.
	if text, err := file.ReadText(s.realPath(archive), maxCompared); err == nil && text != "" && !strings.Contains(text, "\x00") {
		s.accident(s.At, "`"+s.name+"` takes "+archive.Text+" for the archive to make, and would overwrite it. Put the archive's name first.")
	}
}
