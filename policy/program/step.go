package program

import (
	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// Step is one part being analysed.
type Step struct {
	*Runner
	Place
	At      int // the part's position in the trace
	argv    []word.Word
	name    string // the program, without its directory
	use     *catalog.Use
	lowRisk bool // whether all that the catalog says of it is low risk
	out     word.Word
}

// Begin starts a part with the given words, which may be none.
func (r *Runner) Begin(p Place, argv []word.Word) Step {
	part := effect.Part{Start: p.Start, End: p.End, Wrapper: p.Wrapper, Task: p.Task, InCheck: p.InCheck, Dir: p.Dir, RealDir: r.real(p.Dir)}
	if len(argv) > 0 {
		r.Trace.Step(len(argv) / 8)
		part.Argv = make([]string, len(argv))
		for i := range argv {
			part.Argv[i] = argv[i].Text
			part.Unknown = part.Unknown || !argv[i].Known()
			part.UnknownBesidesJobs = part.UnknownBesidesJobs || !argv[i].Known() && !argv[i].Job
		}
	}
	return Step{Runner: r, Place: p, At: r.Trace.Begin(part), argv: argv, out: word.Unknown(word.Any)}
}

// real resolves a directory, and remembers the last answer.
func (r *Runner) real(dir string) string {
	if dir == "" {
		return ""
	} else if dir != r.dir || r.Trace.Rerouted() {
		r.dir, r.realDir = dir, r.Trace.Real(dir)
	}
	return r.realDir
}

// Part returns the step's part. The pointer lasts until another part begins.
func (s *Step) Part() *effect.Part { return s.Trace.Part(s.At) }

// Does notes what the command itself does; why follows its name in the reason.
func (s *Step) Does(kind effect.Kind, why string) {
	s.Trace.Add(s.At, effect.Effect{Kind: kind, Why: why, Own: true})
}

// Note notes something that no allow rule for the command covers.
func (s *Step) Note(kind effect.Kind, blind effect.Blind, why string) {
	s.Trace.Note(s.At, kind, blind, why)
}

// opaque notes that the command runs code that the line spells out but the
// analysis cannot follow.
func (s *Step) opaque(why string) {
	s.Trace.Add(s.At, effect.Effect{Kind: effect.UnlistedCommand, Why: why, Own: true, Blind: effect.BlindAll})
	s.Part().General = true
}

// TakesInput notes that the command may read just a piece of its input.
func (s *Step) TakesInput() {
	if s.Fed && s.Stdin == nil {
		s.Note(effect.ShellExpansion, effect.BlindAll, "It reads a piece of the script that it is in, which changes what the rest means.")
	}
}

// Prints notes a secret among values that a command may print.
func (s *Step) Prints(values ...word.Word) {
	for i := range values {
		if values[i].Secret {
			s.Note(effect.SecretsFile, 0, "It could print a variable that is named like a secret.")
			return
		}
	}
}
