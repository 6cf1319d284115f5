package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// markWrapper marks the step as a mere wrapper.
func (s *Step) markWrapper() {
	part := s.Part()
	part.Quiet, part.General = true, true
}

func (s *Step) wrap(program word.Word, args []word.Word) {
	s.markWrapper()
	s.out = s.Run(s.Inside(s.At), append([]word.Word{program}, args...))
}

// bin runs a package's program, which is fetched unless the project has it.
func (s *Step) bin(name word.Word, args []word.Word) {
	if name.Known() {
		installed := s.installed(name.Text)
		program := name.Text[strings.LastIndexByte(name.Text, '/')+1:]
		if installed == "" {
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
	s.markWrapper()
	if text.Doubt == word.Number {
		s.Note(effect.ShellExpansion, 0, "Part of the line that `"+s.name+"` runs is not known until then.")
	}
	if line, known := text.Sample(); known {
		place := s.Inside(s.At)
		place.Dash = s.name != "bash" && s.name != "zsh"
		s.Shell(place, line, args)
	} else {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The line that `"+s.name+"` runs is not known until then.")
	}
}

func (s *Step) shell() {
	s.flags()
	s.Tracing = s.Tracing || s.use.Has("-x") || word.Contains(s.use.Values("-o"), "xtrace")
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
		script := *s.Stdin
		s.Stdin, s.Fed = nil, true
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

func (s *Step) printenv() {
	words := s.use.Words()
	if len(words) == 0 || slices.ContainsFunc(words, func(w word.Word) bool { return !w.Known() || catalog.SecretVariable(w.Text) }) {
		s.Note(effect.SecretsFile, 0, "`printenv` would print variables that may hold secrets.")
	}
}
