package program

import (
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/patch"
)

// Patch gives the part the effects of applying a patch in the step's directory.
func (s *Step) Patch(text word.Word, parse func(string) ([]patch.File, error)) {
	if !text.Known() {
		s.Note(effect.UnclearTarget, effect.BlindWrite, "The patch is not known until the command runs.")
		return
	}
	files, err := parse(text.Text)
	if err != nil {
		s.Note(effect.UnclearTarget, effect.BlindWrite, "The patch cannot be read: "+err.Error()+".")
		return
	}
	for _, f := range files {
		old, name := word.Of(s.Dirs.Expand(f.Old)), word.Of(s.Dirs.Expand(f.New))
		switch {
		case f.Op == patch.Delete:
			s.Touch(old, effect.Effect{Op: effect.Delete})
		case f.Op == patch.Rename:
			s.move(old, name, false)
			s.patchText(f, name)
			removed, added := f.Changes()
			s.writesMarks(s.At, s.realPath(old), countMarks(added)-countMarks(removed), true)
		case f.Link():
			s.Touch(name, effect.Effect{Op: effect.Write})
			s.Note(effect.UnclearTarget, effect.BlindPath, "The patch makes a symbolic link.")
		case f.Op == patch.Copy:
			s.Touch(old, effect.Effect{Op: effect.Read})
			fallthrough
		default:
			s.patchText(f, name)
		}
		for _, other := range f.Also {
			s.Touch(word.Of(other), effect.Effect{Op: effect.Write})
		}
		if f.OldMode != "" && f.NewMode != "" && f.OldMode != f.NewMode {
			s.Does(effect.Destructive, "changes a file's permissions")
		}
	}
}

// patchText gives the part the effect of the lines that a patch changes in a file.
func (s *Step) patchText(f patch.File, name word.Word) {
	removed, added := f.Changes()
	if f.Op != patch.Create {
		s.Edits(name, removed, added)
		return
	}
	real := s.Touch(name, effect.Effect{Op: effect.Write})
	s.Writes(real, added)
	// git refuses to add a file that exists.
	if s.name != "git" {
		s.creates(name, real, added)
	}
}

// applyPatch follows the apply_patch command, which takes an envelope patch as its operand or input.
func (s *Step) applyPatch() {
	text := word.Unknown(word.Any)
	if len(s.argv) == 2 {
		text = s.argv[1]
	} else if len(s.argv) == 1 && s.Stdin != nil {
		text = *s.Stdin
	}
	s.Patch(text, patch.Parse)
}
