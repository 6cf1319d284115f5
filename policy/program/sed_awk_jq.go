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
			suffixes = append(suffixes, script)
			script, files = files[0], files[1:]
		} else if !s.exists(files[0].Text) && files[0].Known() && !ReadSed(files[0].Text).Unclear {
			s.language(files[0], ReadSed)
		}
	}
	parsed := s.language(script, ReadSed)
	understood := !parsed.Unclear && !u.Has("-f --file")
	quiet := u.Has("-n --quiet --silent")
	printsNothing := understood && quiet && !parsed.Prints && len(parsed.Writes) == 0
	if printsNothing && !inPlace && u.Only("-n --quiet --silent -E -r -e") {
		s.out = word.Word{}
	}
	s.addsMarks(parsed.Removed, parsed.Added)
	for _, file := range files {
		real := s.Path(file, effect.Read, nil)
		if !inPlace {
			continue
		}
		s.Path(file, effect.Write, nil)
		if understood {
			s.dropsLines(file, real, parsed, quiet)
		}
		s.writeBackups(file, suffixes)
	}
	selectsLines := u.Has("-n") && script.Known() && strings.Trim(script.Text, "0123456789,$p;q") == ""
	if selectsLines && len(files) == 0 && s.Stdin != nil {
		s.out = listing(*s.Stdin)
	}
}

// writeBackups adds the copies that sed -i makes of a file, one for each suffix.
func (s *Step) writeBackups(file word.Word, suffixes []word.Word) {
	for _, suffix := range suffixes {
		if !suffix.Known() || strings.ContainsAny(suffix.Text, "*/") {
			s.unknownPath(effect.Write)
		} else if file.Files == nil {
			s.Path(file.Plus(suffix), effect.Write, nil)
		}
	}
}

func (s *Step) awk() {
	s.flags()
	program, files := s.programText("-e --source", "-f --file")
	s.language(program, ReadAwk)
	printsFirstField := len(s.use.Flags) == 0 && strings.ReplaceAll(program.Text, " ", "") == "{print$1}"
	if printsFirstField && len(files) == 0 && s.Stdin != nil && s.Stdin.Numbered == ' ' {
		s.out = word.Unknown(word.Number)
	}
	for _, file := range files {
		if name, _, ok := strings.Cut(file.Text, "="); !ok || strings.ContainsAny(name, "/."+word.Hole) {
			s.Path(file, effect.Read, nil)
		}
	}
}

// normaliseJq drops the name from the flags that take a name and a value.
func normaliseJq(args []word.Word) []word.Word {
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

// language applies what a program in a small language reaches, and returns what it read of it.
func (s *Step) language(program word.Word, read func(string) Script) Script {
	text, known := program.Sample()
	if !known {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The program given to `"+s.name+"` is not known until the command runs.")
		return Script{Unclear: true}
	}
	s.Trace.Step(len(text) / 64)
	script := read(text)
	for _, name := range script.Reads {
		s.Path(word.Of(name), effect.Read, nil)
	}
	for _, name := range script.Writes {
		if slices.Contains(script.Truncates, name) {
			s.output(word.Of(name))
		} else {
			s.Path(word.Of(name), effect.Write, nil)
		}
	}
	if script.Runs {
		s.Note(effect.RunsProgram, effect.BlindAll, "The program given to `"+s.name+"` can run commands.")
	}
	if script.Environment {
		s.Note(effect.SecretsFile, 0, "The program given to `"+s.name+"` can print the environment.")
	}
	if script.Unclear || program.Doubt == word.Number && len(script.Reads)+len(script.Writes) > 0 {
		s.Note(effect.UnclearTarget, effect.BlindAll, "The program given to `"+s.name+"` cannot be followed.")
	}
	return script
}
