package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// quiet marks the step as a mere wrapper.
func (s *Step) quiet() {
	part := s.Part()
	part.Quiet, part.General = true, true
}

func (s *Step) wrap(program word.Word, args []word.Word) {
	s.quiet()
	s.out = s.Run(s.Inside(s.At), append([]word.Word{program}, args...))
}

// bin runs a package's program, which is fetched unless the project has it.
func (s *Step) bin(name word.Word, args []word.Word) {
	if name.Known() {
		installed := s.installed(name.Text)
		if program := name.Text[strings.LastIndexByte(name.Text, '/')+1:]; installed == "" {
			s.Note(effect.Network, 0, "`"+name.Text+"` is not installed in the project, so it would be downloaded and run.")
			program, _, _ = strings.Cut(program, "@")
			name = word.Of(program)
		} else {
			s.Does(effect.ProjectCheck, "")
			s.Path(word.Of(installed), effect.Load, nil)
		}
	}
	s.wrap(name, args)
}

// installed returns the nearest node_modules/.bin entry of that name, or "".
func (s *Step) installed(name string) string {
	if strings.ContainsAny(name, "/@") || strings.Trim(name, ".") == "" {
		return ""
	}
	for dir := s.Part().RealDir; dir != ""; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "node_modules", ".bin", name)
		if exists, _ := s.Trace.Stat(path); exists {
			return path
		} else if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// line runs a shell line in a new shell.
func (s *Step) line(text word.Word, args []word.Word) {
	s.quiet()
	if text.Doubt == word.Number {
		s.Note(effect.ShellExpansion, 0, "Part of the line that `"+s.name+"` runs is not known until then.")
	}
	if line, known := text.Sample(); known {
		s.Shell(s.Inside(s.At), line, args)
	} else {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The line that `"+s.name+"` runs is not known until then.")
	}
}

func (s *Step) shell() {
	s.flags()
	switch words := s.use.Words(); {
	case len(words) > 0 && strings.HasPrefix(words[0].Text, "+"):
		s.opaque("is given options that cannot be followed")
	case s.use.Has("-c") && len(words) > 0:
		s.line(words[0], words[1:])
	case s.use.Has("-n") && !s.use.Has("-i") && len(words) > 0:
		s.Path(words[0], effect.Read, nil)
	case len(words) > 0 && !s.use.Has("-s") && !words[0].Is("-"):
		s.script(words[0], words[1:])
	case s.Stdin != nil && s.Stdin.Known():
		script, unknown := *s.Stdin, word.Unknown(word.Any)
		s.Stdin = &unknown
		s.line(script, nil)
	default:
		s.opaque("runs whatever it reads from its input")
	}
}

// env runs a command after assignments, as env, sudo and cross-env do.
func (s *Step) env() {
	s.flags()
	words := append(s.use.Words(), s.use.Rest...)
	if len(words) > 0 && words[0].Is("-") {
		words = words[1:]
	}
	for ; len(words) > 0 && !words[0].MayBeFlag(); words = words[1:] {
		name, value, ok := strings.Cut(words[0].Text, "=")
		if !ok {
			break
		}
		s.Export(name, words[0].With(value))
	}
	switch {
	case len(words) > 0:
		s.wrap(words[0], words[1:])
	case s.name == "env":
		s.Note(effect.SecretsFile, 0, "`env` prints the environment, which may hold secrets.")
	case s.use.Has("-s --shell -i --login"):
		s.opaque("starts a shell that runs whatever it reads")
	}
}

func (s *Step) xargs() {
	s.flags()
	u := s.use
	argv := append(u.Words(), u.Rest...)
	if len(argv) == 0 {
		argv = []word.Word{word.Of("echo")}
	}
	marks := u.Values("-I -i -J --replace")
	if len(marks) == 0 && u.Has("-i --replace") {
		marks = append(marks, word.Of("{}"))
	}
	input := word.Unknown(word.Any)
	if s.Stdin != nil && !u.Has("-a --arg-file") {
		input = *s.Stdin
	}
	items := s.items(input)
	s.Stdin = nil
	if len(marks) == 0 {
		if len(items) > 1 && u.Has("-n --max-args -L -l --max-lines -s --max-chars") {
			// Each batch puts other items in the first and the last place.
			for i := range items[1:] {
				s.wrap(argv[0], slices.Concat(argv[1:], items[i+1:]))
				s.wrap(argv[0], slices.Concat(argv[1:], items[:i+1]))
				s.wrap(argv[0], slices.Concat(argv[1:], items[i:i+1]))
			}
		}
		s.wrap(argv[0], slices.Concat(argv[1:], items))
		s.out = listing(s.out)
		return
	}
	mark := marks[len(marks)-1]
	for _, item := range items {
		if item.Split = u.Has("-J"); !mark.Known() || input.Known() && strings.ContainsAny(input.Text, " \t") {
			item = word.Unknown(word.Any)
		}
		filled := fill(argv, mark.Text, item)
		s.wrap(filled[0], filled[1:])
	}
	s.out = word.Unknown(word.Any)
}

// items returns the arguments that xargs makes of its input.
func (s *Step) items(input word.Word) []word.Word {
	exact := s.use.Has("-0 --null")
	switch {
	case input.Known() && !exact && !s.use.Has("-d --delimiter -E -e --eof") && !strings.ContainsAny(input.Text, `"'\`):
		var items []word.Word
		for item := range strings.FieldsFuncSeq(input.Text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
			items = append(items, word.Of(item))
		}
		return items
	case input.Known() || input.Text != word.Hole || s.use.Has("-d --delimiter") && !s.use.Values("-d --delimiter")[0].Is(`\n`):
		input = word.Word{Text: word.Hole, Doubt: word.Any, Secret: input.Secret}
	}
	input.Split = true
	return []word.Word{input}
}

// fill replaces each mark in argv with an item.
func fill(argv []word.Word, mark string, item word.Word) []word.Word {
	filled := slices.Clone(argv)
	for i, w := range argv {
		if mark == "" || !strings.Contains(w.Text, mark) {
			continue
		}
		filled[i] = word.Word{}
		for n, piece := range strings.Split(w.Text, mark) {
			if n > 0 {
				filled[i] = filled[i].Plus(item)
			}
			filled[i] = filled[i].Plus(w.With(piece))
		}
	}
	return filled
}

// gatepost judges the commands that Gatepost itself is asked to run or explain.
func (s *Step) gatepost() {
	s.flags()
	switch u := s.use; {
	case len(u.Names) == 0:
	case u.Names[0] == "exec":
		if u.Has("--no-sandbox") {
			s.Trace.Add(s.At, effect.Effect{Op: effect.Escape, Path: "leave_sandbox"})
		}
		if u.Has("--network") {
			s.Trace.Add(s.At, effect.Effect{Op: effect.Escape, Path: "sandbox_network"})
		}
	case u.Names[0] == "check":
		if slices.ContainsFunc(u.Words(), s.probesSecrets) {
			s.Note(effect.SecretsFile, 0, "The verdict on a search would tell what a secret file holds.")
		}
		return
	}
	s.operands()
}

// probesSecrets reports whether the verdict on a line can depend on what a file holds.
func (s *Step) probesSecrets(line word.Word) bool {
	if !line.Known() || len(s.use.Operands) > 1 {
		return true
	}
	outer := s.Trace
	inner := &effect.Trace{Deadline: outer.Deadline, Scratch: outer.Scratch}
	s.Trace = inner
	defer func() { s.Trace = outer }()
	s.Shell(Place{Dir: s.Dir, Depth: s.Depth}.Inside(0), line.Text, nil)
	outer.Step(len(inner.Parts))
	return slices.ContainsFunc(inner.Parts, func(p effect.Part) bool {
		return slices.ContainsFunc(p.Effects, func(e effect.Effect) bool { return e.Reach != nil && e.Reach.Search != nil })
	})
}
