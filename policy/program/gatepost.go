package program

import (
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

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
		for _, destination := range u.Values("--reach") {
			s.Trace.Add(s.At, effect.Effect{Op: effect.Escape, Path: "sandbox_connect", Other: destination.Text})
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
	outer, steady := s.Trace, s.steady
	inner := &effect.Trace{Deadline: outer.Deadline, Scratch: outer.Scratch}
	s.Trace, s.steady = inner, 0
	defer func() { s.Trace, s.steady = outer, steady }()
	s.Shell(Place{Dir: s.Dir, Depth: s.Depth}.Inside(0), line.Text, nil)
	outer.Step(len(inner.Parts))
	return slices.ContainsFunc(inner.Parts, func(p effect.Part) bool {
		return p.Has(func(e effect.Effect) bool { return e.Reach != nil && e.Reach.Search != nil })
	})
}
