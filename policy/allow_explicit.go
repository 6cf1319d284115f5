package policy

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

// ruleSpellsOut reports whether an allow rule for a fact's command spells out the
// very thing that the fact is about, which a broader rule would not cover.
func (j *judge) ruleSpellsOut(r *rules.Rule, f *fact) bool {
	if f.part == 0 || j.call.Tool != Shell || !r.Specific() {
		return false
	}
	part := j.trace.Part(f.part)
	switch {
	case f.Path != "":
		return slices.ContainsFunc(r.Words(), func(w string) bool { return namesPath(w, part, f) })
	case f.Kind == effect.Network:
		return f.part < len(j.trace.Parts) && j.trace.Part(f.part+1).Wrapper == f.part && r.SpellsWrapped(part, j.trace.Part(f.part+1))
	case f.Kind == effect.RunsProgram:
		// A finding without a note is about where the command runs, which is not among its words.
		return hasNote(part, f.Kind) && (r.Exact() || f.blind == effect.BlindRun && namesInnerCommand(r, part) && j.alwaysHas(r, f))
	case f.Kind == effect.GitInternals || f.Kind == effect.AgentConfig || f.Kind == effect.OutsideProject:
		return j.alwaysHas(r, f)
	}
	return false
}

// namesInnerCommand reports whether a rule for a command such as `docker exec`
// names, before any wildcard, both a container and the program to run in it.
func namesInnerCommand(r *rules.Rule, part *effect.Part) bool {
	const switches = "-- -i -t -it -ti -T -d --rm --tty --stdin --interactive --detach --no-TTY --no-deps --init"
	words := r.Words()
	operands, isValue := 0, false
	for _, w := range words[min(part.Named, len(words)):] {
		switch {
		case strings.HasPrefix(w, "*") || strings.HasPrefix(w, "?"):
			return false
		case strings.HasPrefix(w, "-"):
			isValue = !catalog.Listed(switches, w) && !strings.Contains(w, "=")
		case isValue:
			isValue = false
		default:
			operands++
		}
		if operands == 2 || strings.ContainsAny(w, "*?") {
			break
		}
	}
	return operands == 2
}

// namesPath reports whether a word of a rule is the path of a fact, in a way
// that shows it to be outside or protected wherever the command runs.
func namesPath(w string, part *effect.Part, f *fact) bool {
	if _, value, ok := strings.Cut(w, "="); ok {
		w = value
	}
	if file.Rooted(w) {
		return file.Clean(w) == f.Path && (f.Kind != effect.RunsProgram || f.op == effect.Run)
	}
	kind, _ := places.Protected(places.Normal(w), false)
	return kind == f.Kind && file.Clean(file.Join(part.RealDir, w)) == f.Path
}

// namesProtected reports whether a rule for paths spells out a protected name of a fact's kind.
func namesProtected(r *rules.Rule, f *fact) bool {
	kind, _ := places.Protected(places.Normal(r.Pattern+r.PathGlob), false)
	return kind == f.Kind
}

func hasNote(part *effect.Part, kind effect.Kind) bool {
	return part.Has(func(e effect.Effect) bool { return e.Op == effect.Note && e.Kind == kind })
}
