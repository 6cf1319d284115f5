package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
	"gatepost/workspace/paths"
)

func isBuiltin(name string) bool {
	switch name {
	case "cd", "pushd", "popd", "pwd", "echo", "printf", "test", "[", ":", "true", "false", "exit", "return", "break", "continue",
		"shift", "set", "unset", "read", "mapfile", "readarray", "export", "declare", "typeset", "local", "readonly", "eval", "trap",
		"alias", "source", ".", "command", "builtin", "exec", "type", "wait", "jobs", "deactivate", "let":
		return true
	}
	return false
}

// builtin follows a command that the shell runs itself.
func (s *shell) builtin(step *program.Step, node syntax.Node, here dirs, argv []word.Word) flow {
	name, args, f := argv[0].Text, argv[1:], stay(here)
	step.Does(effect.Reads, "")
	if name != "test" && name != "[" && name != "export" && name != "local" && name != ":" {
		step.Prints(args...)
	}
	switch name {
	case "cd", "pushd", "popd":
		return s.changeDir(step, name, args, here)
	case "pwd":
		if len(args) == 0 && step.Dir != "" {
			f.out = word.Of(step.Dir + "\n")
		} else if len(args) == 1 && args[0].Is("-P") && step.Dir != "" {
			f.out = word.Of(step.Part().RealDir + "\n")
		}
	case "echo":
		f.out = echo(args)
	case "printf":
		f.out = s.printf(step, node, args)
	case "test", "[":
		checkTest(step, args)
		f.out = word.Word{}
	case ":", "true", "false":
		f.out = word.Word{}
	case "exit", "return", "break", "continue", "shift":
		return s.jump(step, name, args, here)
	case "set":
		s.set(step, args)
	case "unset":
		for _, arg := range args {
			if !arg.Is("-v") {
				s.target(step, node, arg, word.Unknown(word.Any))
			}
		}
	case "read", "mapfile", "readarray":
		s.read(step, node, argv)
	case "export", "declare", "typeset", "local", "readonly":
		s.declared(step, node, argv, nil)
	case "eval":
		return s.eval(step, args, here)
	case "trap", "alias":
		s.deferred(step, name, args, here)
	case "source", ".":
		source(step, args)
	case "command", "builtin", "exec":
		return s.bypass(step, node, here, argv)
	case "let", "wait", "jobs":
		if name == "let" || slices.ContainsFunc(args, func(w word.Word) bool { return !w.Numeric() && !catalog.Listed("-l -n %1 %2", w.Text) }) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "The arguments of `"+name+"` cannot be followed.")
		}
	}
	return f
}

func (s *shell) changeDir(step *program.Step, name string, args []word.Word, here dirs) flow {
	step.Part().Quiet = true
	physical := false
	for len(args) > 0 && catalog.Listed("-L -P --", args[0].Text) {
		physical, args = physical || args[0].Is("-P"), args[1:]
	}
	target, out := word.Unknown(word.Any), word.Unknown(word.Any)
	switch {
	case name == "popd" && len(args) == 0:
		target = s.lookup("pushed directory", step.Dir)
		s.vars.put("pushed directory", variable{})
	case name == "cd" && len(args) == 0:
		target = s.lookup("HOME", step.Dir)
	case len(args) != 1 || name == "popd":
	case args[0].Is("-"):
		target = s.lookup("OLDPWD", step.Dir)
	case args[0].Is(""):
		return stay(here)
	case !strings.ContainsAny(args[0].Text[:1], "+-"):
		if target = args[0]; name == "cd" {
			out = word.Word{}
		}
	}
	if !target.Known() || step.Dir == "" && !filepath.IsAbs(target.Text) {
		step.Note(effect.ShellExpansion, effect.BlindRead, "The directory to change to is not known until the command runs.")
		return flow{dirs{""}, here, out}
	}
	written := paths.Join(step.Dir, target.Text)
	to := dirs{paths.Clean(written)}
	real := step.Trace.Touch(step.At, effect.Effect{Op: effect.List, Path: to[0]})
	certain := real != "" && !step.Trace.Removed(real) && effect.Recall(step.Trace.Memo, "enterable", to[0], func() bool { return paths.Enterable(to[0]) })
	if physical || strings.Contains(target.Text, "..") {
		// With -P, or where the plain reading names nothing, ".." leaves a link's target.
		if other := step.Trace.Real(written); other != real && (physical || !certain) {
			to = to.or(dirs{step.Trace.Touch(step.At, effect.Effect{Op: effect.List, Path: written})})
		} else if physical {
			to[0] = real
		}
		certain = certain && paths.Enterable(written)
	}
	mark, from := len(s.vars.log), variable{set: step.Dir != "", value: word.Of(step.Dir)}
	if s.vars.put("OLDPWD", from); name == "pushd" {
		s.vars.put("pushed directory", from)
	}
	if certain {
		return flow{ok: to, out: out}
	}
	// Had it failed, a later "cd -" would go somewhere unknown.
	s.weaken(mark)
	return flow{to, here, out}
}

func echo(args []word.Word) (out word.Word) {
	end := "\n"
	if len(args) > 0 && args[0].Is("-n") {
		args, end = args[1:], ""
	}
	if len(args) == 1 && args[0].Text == word.Hole && args[0].Doubt < word.Any || len(args) == 1 && args[0].Files != nil && !args[0].Split {
		return held(args[0])
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		// Shells differ on flags and backslashes.
		if texts[i] = arg.Text; !arg.Known() || strings.Contains(arg.Text, `\`) || i == 0 && len(arg.Text) > 0 && strings.Trim(arg.Text[1:], "neE") == "" && arg.Text[0] == '-' {
			return word.Unknown(word.Any)
		}
	}
	return word.Of(strings.Join(texts, " ") + end)
}

func (s *shell) printf(step *program.Step, node syntax.Node, args []word.Word) word.Word {
	unknown := word.Unknown(word.Any)
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	} else if len(args) > 1 && args[0].Is("-v") {
		s.target(step, node, args[1], unknown)
		return unknown
	} else if len(args) > 0 && (strings.HasPrefix(args[0].Text, "-v") || args[0].MayBeFlag() && (len(args) > 1 || args[0].Split)) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The format of `printf` could be a flag that sets a variable.")
	}
	if len(args) == 0 {
		return unknown
	}
	pieces := strings.Split(strings.ReplaceAll(args[0].Text, `\n`, "\n"), "%s")
	// %n sets a variable, and zsh evaluates the argument of a number's format.
	if format := strings.Join(pieces, ""); strings.Contains(format, "%n") || strings.Contains(format, "%") &&
		slices.ContainsFunc(args[1:], func(w word.Word) bool { return strings.Contains(w.Text, "[") && strings.ContainsAny(w.Text, "$`") }) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The format of `printf` may evaluate an argument.")
	} else if !strings.ContainsAny(format, `%\`) && !slices.ContainsFunc(args, func(w word.Word) bool { return !w.Known() }) {
		return word.Of(fillFormat(step.Trace, pieces, args[1:]))
	}
	return unknown
}

// fillFormat puts arguments between the pieces of a format, again and again until none is left.
func fillFormat(trace *effect.Trace, pieces []string, args []word.Word) string {
	var out strings.Builder
	for {
		for i, piece := range pieces {
			if trace.Step(1 + len(piece)/256); i > 0 && len(args) > 0 {
				out.WriteString(args[0].Text)
				args = args[1:]
			}
			out.WriteString(piece)
		}
		if len(args) == 0 || len(pieces) == 1 {
			return out.String()
		}
	}
}

// checkTest notes the one way in which test runs code: -v with a subscript.
func checkTest(step *program.Step, args []word.Word) {
	for i, arg := range args {
		mayBeV := arg.Is("-v") || arg.Is("-R") || arg.MayBeFlag()
		if arg.Split && arg.Doubt == word.Any && arg.Files == nil || mayBeV && i+1 < len(args) && (args[i+1].Doubt == word.Any || strings.Contains(args[i+1].Text, "[")) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "An unquoted or unknown operand of `test` can run code.")
			return
		}
	}
}

func (s *shell) jump(step *program.Step, name string, args []word.Word, here dirs) flow {
	step.Part().Quiet = true
	if slices.ContainsFunc(args, func(w word.Word) bool { return !w.Numeric() }) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "zsh evaluates the argument of `"+name+"`, which can run code.")
	}
	switch {
	case name == "shift":
		s.args = nil
	case name != "exit":
		s.jumps = s.jumps.or(here)
	case len(args) == 0 || len(args) == 1 && args[0].Known():
		return flow{}
	}
	return stay(here)
}

func (s *shell) set(step *program.Step, args []word.Word) {
	if step.Part().Quiet = true; len(args) == 0 {
		step.Note(effect.SecretsFile, 0, "`set` prints every variable, and some may hold secrets.")
	}
	for i := 0; i < len(args); i++ {
		flag := args[i].Text
		if flag == "--" || !args[i].MayBeFlag() && !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "+") {
			s.args = nil
			return
		}
		letters, named := strings.CutSuffix(flag[1:], "o")
		if named && i+1 < len(args) {
			i++
			flag += " " + args[i].Text
			named = !catalog.Listed("pipefail errexit nounset xtrace errtrace verbose noclobber", args[i].Text)
		}
		if named || flag == "-" || flag[0] == word.Hole[0] || strings.Trim(letters, "euxvEC") != "" {
			step.Note(effect.ShellExpansion, 0, "`set "+flag+"` changes how the shell runs later commands.")
		}
	}
}

// nested follows text that the shell itself reads as commands.
func (s *shell) nested(step *program.Step, text word.Word, here dirs) flow {
	part := step.Part()
	if part.Quiet, part.General = true, true; !text.Known() {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The commands to run are not known until then.")
		return stay(here)
	}
	place, own := s.place, s.own
	s.place, s.own = step.Inside(step.At), false
	f := s.line(text.Text, here, step.Stdin)
	s.place, s.own = place, own
	return f
}

func (s *shell) eval(step *program.Step, args []word.Word, here dirs) flow {
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	texts, doubt := make([]string, len(args)), word.Exact
	for i, arg := range args {
		texts[i], doubt = arg.Text, max(doubt, arg.Doubt)
	}
	return s.nested(step, word.Word{Text: strings.Join(texts, " "), Doubt: doubt}, here)
}

// deferred judges the commands of a trap or an alias where they are defined.
func (s *shell) deferred(step *program.Step, name string, args []word.Word, here dirs) {
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	for i, arg := range args {
		if name == "trap" && i == 0 && !arg.Is("-") && !arg.Is("-l") && !arg.Is("-p") {
			s.later(here, func(d dirs) flow { return s.nested(step, arg, d) })
		} else if name == "trap" && !catalog.Listed("- -l -p 0 1 2 15 EXIT INT TERM HUP SIGINT SIGTERM", arg.Text) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "A trap on `"+arg.Text+"` runs between later commands.")
		} else if _, body, defines := strings.Cut(arg.Text, "="); name == "alias" && (defines || !arg.Known()) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "An alias changes what later commands do.")
			s.later(here, func(d dirs) flow { return s.nested(step, arg.With(body), d) })
		}
	}
}

func source(step *program.Step, args []word.Word) {
	if step.Part().General = true; len(args) == 0 {
		return
	}
	real := step.Touch(args[0], effect.Effect{Op: effect.Run})
	if filepath.Base(real) == "activate" && program.InVirtualenv(real) && strings.Contains(args[0].Text, "/") {
		step.Does(effect.ProjectCheck, "")
	} else if real == "" && args[0].Known() {
		step.Note(effect.UnlistedCommand, effect.BlindAll, "The commands to run are not known until then.")
	} else {
		step.Does(effect.UnlistedCommand, "runs a script whose actions cannot be seen")
	}
}

// bypass follows command, builtin and exec, which skip functions.
func (s *shell) bypass(step *program.Step, node syntax.Node, here dirs, argv []word.Word) flow {
	args := argv[1:]
	for ; len(args) > 0 && strings.HasPrefix(args[0].Text, "-"); args = args[1:] {
		if argv[0].Is("command") && catalog.Listed("-v -V -pv", args[0].Text) {
			return stay(here)
		} else if !args[0].Is("--") && !args[0].Is("-p") {
			step.Note(effect.UnlistedCommand, effect.BlindAll, "`"+argv[0].Text+"` is given `"+args[0].Text+"`, which cannot be followed.")
		}
	}
	part := step.Part()
	if part.Quiet, part.General = true, true; len(args) == 0 {
		return stay(here)
	}
	// Shells differ on whether these reach a builtin, so it may have no effect.
	f := s.maybe(func() flow { return s.run(node, step.Inside(step.At), here, args, false) })
	all := f.any().or(here)
	return flow{all, all, f.out}
}
