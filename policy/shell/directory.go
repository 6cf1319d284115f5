package shell

import (
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// pushedDir is where popd returns to. It is kept among the variables, under a name that none can have.
const pushedDir = "pushed directory"

// changeDir follows cd, pushd and popd.
func (s *shell) changeDir(step *program.Step, name string, args []word.Word, here dirs) flow {
	step.Part().Quiet = true
	physical := false
	for len(args) > 0 && catalog.Listed("-L -P --", args[0].Text) {
		physical = physical || args[0].Is("-P")
		args = args[1:]
	}
	target, out := word.Unknown(word.Any), word.Unknown(word.Any)
	switch {
	case name == "popd" && len(args) == 0:
		target = s.lookup(pushedDir, step.Dir)
		s.vars.put(pushedDir, variable{})
	case name == "cd" && len(args) == 0:
		target = s.lookup("HOME", step.Dir)
	case len(args) != 1 || name == "popd":
	case args[0].Is("-"):
		target = s.lookup("OLDPWD", step.Dir)
	case args[0].Is(""):
		return stay(here)
	case !strings.ContainsAny(args[0].Text[:1], "+-"):
		target = args[0]
		if name == "cd" {
			out = word.Word{}
		}
	}
	if !target.Known() || step.Dir == "" && !file.Rooted(target.Text) {
		step.Note(effect.ShellExpansion, effect.BlindRead, "The directory to change to is not known until the command runs.")
		return flow{dirs{""}, here, out}
	}
	written := file.Join(step.Dir, target.Text)
	to := dirs{file.Clean(written)}
	real := step.Trace.Touch(step.At, effect.Effect{Op: effect.List, Path: to[0]})
	certain := real != "" && !step.Trace.Removed(real) && file.Enterable(to[0])
	if physical || strings.Contains(target.Text, "..") {
		// With -P, or where the plain reading names nothing, ".." leaves a link's target.
		if other := step.Trace.Real(written); other != real && (physical || !certain) {
			to = to.or(dirs{step.Trace.Touch(step.At, effect.Effect{Op: effect.List, Path: written})})
		} else if physical {
			to[0] = real
		}
		certain = certain && file.Enterable(written)
	}
	mark := len(s.vars.log)
	from := variable{set: step.Dir != "", value: program.PathWord(step.Dir)}
	s.vars.put("OLDPWD", from)
	if name == "pushd" {
		s.vars.put(pushedDir, from)
	}
	if certain {
		return flow{ok: to, out: out}
	}
	// Had it failed, a later "cd -" would go somewhere unknown.
	s.weaken(mark)
	return flow{to, here, out}
}
