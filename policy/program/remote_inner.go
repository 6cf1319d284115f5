package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// innerDir stands for the working directory in a container or on another machine.
const innerDir = "/gatepost-elsewhere"

// innerCommand looks for what destroys in the command that a container or another machine is given.
func (s *Step) innerCommand(r *effect.Remote) {
	words := append(s.use.Words(), s.use.Rest...)
	if len(words) == 0 {
		return
	}
	// After an unknown flag, the first operand may be that flag's value rather than the place.
	starts := 1
	if s.use.Operands[0].Guessed {
		starts = min(3, len(words))
	}
	for start := 1; start <= starts; start++ {
		argv := words[start:]
		if dashes := slices.IndexFunc(argv, func(w word.Word) bool { return w.Is("--") }); dashes == 0 {
			argv = argv[1:]
		}
		s.judgeElsewhere(r, argv)
	}
	// A system path in that command is not this machine's. Those of the project and the home may be shared with it.
	part := s.Part()
	part.Effects = slices.DeleteFunc(part.Effects, func(e effect.Effect) bool {
		return e.Op == effect.Mention && s.use.Strange == "" && slices.Contains(part.Argv, e.Path) && !file.Within(s.Dirs.Home, e.Path) && !file.Within(s.top(), e.Real)
	})
}

// judgeElsewhere raises a request's verb to destroy, or forgets its target, by what a command would do there.
func (s *Step) judgeElsewhere(r *effect.Remote, argv []word.Word) {
	if s.use.Requests() == "line" && len(argv) > 0 {
		// ssh joins its words into a line for the shell at the other end.
		line := argv[0]
		for _, w := range argv[1:] {
			line = line.Plus(word.Of(" ")).Plus(w)
		}
		argv = []word.Word{word.Of("sh"), word.Of("-c"), word.Of(strings.ReplaceAll(line.Text, word.Hole, "${GATEPOST_UNKNOWN}"))}
	} else if len(argv) == 0 && s.Stdin != nil {
		argv = []word.Word{word.Of("sh")}
	} else if len(argv) == 0 {
		return
	}
	parts := s.traceElsewhere(argv)
	for i := range parts {
		if destroys(&parts[i]) {
			r.Verb = effect.VerbDestroy
			s.Does(effect.Destructive, "runs `"+strings.Join(parts[i].Argv[:min(len(parts[i].Argv), 3)], " ")+"` there, which destroys something or shows a secret")
			return
		}
		if hidesVerb(&parts[i]) {
			r.Target = ""
		}
	}
}

// traceElsewhere analyses a command in a trace of its own, since its paths are not this machine's.
func (s *Step) traceElsewhere(argv []word.Word) []effect.Part {
	place := s.Inside(0)
	here := *s.Runner
	defer func() { *s.Runner = here }()
	trace := effect.Trace{Deadline: here.Trace.Deadline, Scratch: here.Trace.Scratch}
	*s.Runner = Runner{Trace: &trace, Catalog: here.Catalog, Dirs: here.Dirs, Shell: here.Shell, WindowsShell: here.WindowsShell}
	s.Run(Place{Dir: innerDir, Depth: place.Depth, Stdin: s.Stdin}, argv)
	here.Trace.Step(len(trace.Parts))
	return trace.Parts
}

// destroys reports whether a part deletes or reveals something for good, or is named as if it did.
func destroys(part *effect.Part) bool {
	if part.Unknown && catalog.NamesDestruction(Canonical(part.Argv[0])) {
		return true
	}
	if part.Has(func(e effect.Effect) bool { return e.Kind == effect.UnlistedCommand }) && NamedForDestruction(part) {
		return true
	}
	return part.Has(func(e effect.Effect) bool {
		switch {
		case e.Remote != nil:
			return e.Remote.Destroys()
		case e.Op == effect.Delete:
			return e.Other == "" && !strings.HasPrefix(e.Path, "/tmp/")
		case e.Op == effect.Read:
			return places.Secret(places.Normal(e.Path)) == places.IsSecret
		case e.Kind == effect.Destructive:
			return !e.Recoverable && !part.Quiet
		}
		return e.Kind == effect.Forbidden || e.Kind == effect.SecretsFile
	})
}

// hidesVerb reports whether a part runs a program, line, subcommand or query that is not spelled out.
func hidesVerb(part *effect.Part) bool {
	deletesNothing := len(part.Argv) > 0 && catalog.Listed("cat grep head tail ls wc stat du", part.Argv[0])
	return part.Has(func(e effect.Effect) bool {
		unknownRequest := e.Remote != nil && e.Remote.Target == "" && e.Remote.Verb > effect.VerbRead
		unknownWords := e.Kind == effect.ShellExpansion && e.Blind == effect.BlindAll
		return unknownRequest || e.Unread || unknownWords && !deletesNothing
	})
}

// NamedForDestruction reports whether one of the first words after a program or script, other than a flag or file, says that it destroys.
func NamedForDestruction(part *effect.Part) bool {
	const leadingWords = 3
	words := slices.DeleteFunc(slices.Clone(part.Argv[min(1, len(part.Argv)):]), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Contains(arg, "/") || isCodeFile(arg)
	})
	return slices.ContainsFunc(words[:min(leadingWords, len(words))], catalog.NamesDestruction)
}
