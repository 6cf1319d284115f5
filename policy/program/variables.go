package program

import (
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// Export notes a variable that programs will find in their environment.
func (s *Step) Export(name string, value word.Word) {
	s.Part().Assigns = append(s.Part().Assigns, name+"="+value.Text)
	s.TempMoved = s.TempMoved || name == "TMPDIR"
	s.noteTarget(name, value.Text)
	switch role := catalog.Variable(name, value.Text); role {
	case catalog.Run:
		s.Note(effect.RunsProgram, effect.BlindAll, "Setting `"+name+"` selects or loads code.")
	case catalog.Source, catalog.Write:
		for dir := range strings.SplitSeq(value.Text, ":") {
			s.apply(role, value.With(dir))
		}
	case catalog.Text:
		s.Prints(value)
	default:
		blind := effect.Blind(0)
		if strings.Contains(name, word.Hole) {
			blind = effect.BlindAll
		}
		s.Note(effect.ShellExpansion, blind, "The catalog does not say what the variable `"+name+"` changes.")
	}
}
