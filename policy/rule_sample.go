package policy

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/rules"
	"gatepost/policy/word"
)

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
	trace := effect.Trace{Deadline: j.trace.Deadline, Scratch: j.trace.Scratch}
	runner := program.Runner{
		Trace: &trace, Dirs: j.view.Dirs, Catalog: j.engine.catalogAt(j.view, j.started),
		Shell: func(program.Place, string, []word.Word) {},
	}
	runner.Run(program.Place{Dir: dir}, argv)
	return slices.DeleteFunc(trace.Parts, func(part effect.Part) bool { return len(part.Argv) == 0 })
}

// alwaysHas reports whether a rule's own words are enough to give a fact's
// command that kind of finding: `git push --force *` destroys, `git push *` need not.
func (j *judge) alwaysHas(r *rules.Rule, f *fact) bool {
	if f.part == 0 || len(j.trace.Part(f.part).Argv) == 0 {
		return false
	}
	if r.Exact() {
		return true
	}
	part := j.trace.Part(f.part)
	if f.remote.Destroys() {
		// Two arguments name a remote and a branch, so that a push does not depend on the current one.
		return slices.ContainsFunc(j.sample(r.Words(), part.Dir, 2), func(sample effect.Part) bool {
			return slices.Equal(commandName(&sample), commandName(part)) && sample.Has(func(e effect.Effect) bool { return e.Remote.Destroys() })
		})
	}
	return slices.ContainsFunc(j.sample(r.Words(), part.Dir, 1), func(sample effect.Part) bool {
		deletes := f.Kind == effect.Destructive && sample.Has(func(e effect.Effect) bool { return e.Op == effect.Delete })
		return slices.Equal(commandName(&sample), commandName(part)) && (deletes || hasNote(&sample, f.Kind))
	})
}
