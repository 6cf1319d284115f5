package shell

import (
	"slices"

	"gatepost/policy/effect"
)

// span is a run of the trace's parts, by index.
type span struct{ from, to int }

// aside follows code that may still be running, or not yet, when the rest of the line runs.
func (s *shell) aside(code func()) {
	from := len(s.runner.Trace.Parts)
	code()
	s.pending = append(s.pending, span{from, len(s.runner.Trace.Parts)})
}

// revisit adds where the paths of some parts lead after the links and moves that came later.
func (s *shell) revisit(spans ...span) {
	trace := s.runner.Trace
	if !trace.Rerouted() {
		return
	}
	for _, parts := range spans {
		for i := parts.from; i < parts.to; i++ {
			trace.Step(1)
			for _, e := range trace.Parts[i].Effects {
				if e.Real != "" && e.Op != effect.Git && e.Other == "" && trace.Real(e.Path) != e.Real {
					trace.Touch(i+1, e)
				}
			}
		}
	}
}

// writesSince reports whether a part from an index on writes a file.
func (s *shell) writesSince(from int) bool {
	parts := s.runner.Trace.Parts[from:]
	s.runner.Trace.Step(len(parts) / 16)
	return slices.ContainsFunc(parts, func(p effect.Part) bool {
		return slices.ContainsFunc(p.Effects, func(e effect.Effect) bool { return e.Op == effect.Write })
	})
}
