package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/program"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// spelledOut reports whether an allow rule for a fact's command spells out the
// very thing that the fact is about, which a broader rule would not cover.
func (j *judge) spelledOut(r *rules.Rule, f *fact) bool {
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
	if filepath.IsAbs(w) {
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
	return slices.ContainsFunc(part.Effects, func(e effect.Effect) bool { return e.Op == effect.Note && e.Kind == kind })
}

// alwaysHas reports whether a rule's own words are enough to give a fact's
// command that kind of finding: `git push --force *` destroys, `git push *` need not.
func (j *judge) alwaysHas(r *rules.Rule, f *fact) bool {
	if f.part == 0 || len(j.trace.Part(f.part).Argv) == 0 {
		return false
	} else if r.Exact() {
		return true
	}
	part := j.trace.Part(f.part)
	return slices.ContainsFunc(j.sample(r.Words(), part.Dir, 1), func(sample effect.Part) bool {
		deletes := f.Kind == effect.Destructive && slices.ContainsFunc(sample.Effects, func(e effect.Effect) bool { return e.Op == effect.Delete })
		return slices.Equal(commandName(&sample), commandName(part)) && (deletes || hasNote(&sample, f.Kind))
	})
}

// anyWord stands for a rule's * in a sample command.
const anyWord = "any-word"

// sample analyses a command that a rule's words match, with that many arguments
// in place of a last *. It follows no shell line and no task's body.
func (j *judge) sample(words []string, dir string, arguments int) []effect.Part {
	var argv []word.Word
	for i, w := range words {
		if text := strings.ReplaceAll(w, "*", ""); text != "" {
			argv = append(argv, word.Of(text))
		} else if i+1 < len(words) {
			argv = append(argv, word.Of(anyWord))
		}
	}
	if len(argv) == 0 {
		return nil
	}
	if strings.HasSuffix(words[len(words)-1], "*") {
		argv = append(argv, slices.Repeat([]word.Word{word.Of(anyWord)}, arguments)...)
	}
	trace := effect.Trace{Deadline: j.trace.Deadline, Scratch: j.trace.Scratch, Memo: j.trace.Memo}
	runner := program.Runner{
		Trace: &trace, Dirs: j.view.Dirs, Catalog: j.engine.catalogAt(j.view, j.started),
		Shell: func(program.Place, string, []word.Word) {},
	}
	runner.Run(program.Place{Dir: dir}, argv)
	return slices.DeleteFunc(trace.Parts, func(part effect.Part) bool { return len(part.Argv) == 0 })
}
