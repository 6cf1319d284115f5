package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// programText returns the program that flags give, or else the first operand,
// and the operands that are left.
func (s *Step) programText(inline, fromFile string) (program word.Word, files []word.Word) {
	files = s.use.Words()
	pieces := s.use.Values(inline)
	if s.use.Has(fromFile) {
		s.Does(effect.UnlistedCommand, "runs a script whose actions cannot be seen")
		for _, script := range s.use.Values(fromFile) {
			if script.Is("-") || effect.IsStream(script.Text) {
				s.opaque("runs code from its input")
			}
			s.Path(script, effect.Run, nil)
		}
	} else if len(pieces) == 0 && len(files) > 0 {
		return files[0], files[1:]
	}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.Text + "\n")
		program.Doubt = max(program.Doubt, piece.Doubt)
	}
	program.Text = text.String()
	return program, files
}

func (s *Step) sed() {
	s.flags()
	u := s.use
	inPlace, suffixes := u.Has("-i -I --in-place"), u.Values("-i -I --in-place")
	script, files := s.programText("-e --expression", "-f --file")
	if inPlace && len(suffixes) == 0 && !u.Has("-e --expression -f --file") && len(files) > 1 {
		// BSD sed takes the first operand for the suffix, and the second for the script.
		if script.Is("") || script.Known() && script.Text[0] == '.' {
			suffixes, script, files = append(suffixes, script), files[0], files[1:]
		} else if !s.exists(files[0].Text) && files[0].Known() && !ReadSed(files[0].Text).Unclear {
			s.language(files[0], ReadSed)
		}
	}
	read := s.language(script, ReadSed)
	followed, quiet := !read.Unclear && !u.Has("-f --file"), u.Has("-n --quiet --silent")
	if followed && !inPlace && quiet && !read.Prints && len(read.Writes) == 0 && u.Only("-n --quiet --silent -E -r -e") {
		s.out = word.Word{}
	}
	s.addsMarks(read.Removed, read.Added)
	for _, file := range files {
		real := s.Path(file, effect.Read, nil)
		if !inPlace {
			continue
		}
		s.Path(file, effect.Write, nil)
		if followed {
			s.dropsLines(file, real, read, quiet)
		}
		for _, suffix := range suffixes {
			if !suffix.Known() || strings.ContainsAny(suffix.Text, "*/") {
				s.unknownPath(effect.Write)
			} else if file.Files == nil {
				s.Path(file.Plus(suffix), effect.Write, nil)
			}
		}
	}
	if len(files) == 0 && s.Stdin != nil && u.Has("-n") && script.Known() && strings.Trim(script.Text, "0123456789,$p;q") == "" {
		s.out = listing(*s.Stdin)
	}
}

func (s *Step) awk() {
	s.flags()
	program, files := s.programText("-e --source", "-f --file")
	s.language(program, ReadAwk)
	if len(files) == 0 && s.Stdin != nil && s.Stdin.Numbered == ' ' && len(s.use.Flags) == 0 && strings.ReplaceAll(program.Text, " ", "") == "{print$1}" {
		s.out = word.Unknown(word.Number)
	}
	for _, file := range files {
		if name, _, ok := strings.Cut(file.Text, "="); !ok || strings.ContainsAny(name, "/."+word.Hole) {
			s.Path(file, effect.Read, nil)
		}
	}
}

// respellJq drops the name from the flags that take a name and a value.
func respellJq(args []word.Word) []word.Word {
	kept := make([]word.Word, 0, len(args))
	for len(args) > 2 && !args[0].Is("--") {
		if catalog.Listed("--arg --argjson --slurpfile --rawfile", args[0].Text) && !args[1].Split {
			kept, args = append(kept, args[0], args[2]), args[3:]
		} else {
			kept, args = append(kept, args[0]), args[1:]
		}
	}
	return append(kept, args...)
}

func (s *Step) jq() {
	s.flags()
	filter, files := s.programText("", "")
	if s.use.Has("-f --from-file") {
		s.script(filter, nil)
	} else {
		s.language(filter, ReadJq)
	}
	for _, file := range files {
		s.Path(file, effect.Read, nil)
	}
}

func (s *Step) printenv() {
	words := s.use.Words()
	if len(words) == 0 || slices.ContainsFunc(words, func(w word.Word) bool { return !w.Known() || catalog.SecretVariable(w.Text) }) {
		s.Note(effect.SecretsFile, 0, "`printenv` would print variables that may hold secrets.")
	}
}
