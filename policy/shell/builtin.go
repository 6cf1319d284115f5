package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

func isBuiltin(name string) bool {
	switch name {
	case "cd", "pushd", "popd", "pwd", "echo", "printf", "test", "[", ":", "true", "false", "exit", "return", "break", "continue",
		"shift", "set", "unset", "read", "mapfile", "readarray", "export", "declare", "typeset", "local", "readonly", "eval", "trap",
		"alias", "source", ".", "command", "builtin", "exec", "type", "wait", "jobs", "deactivate", "let",
		"noglob", "nocorrect", "repeat", "-":
		return true
	}
	return false
}

// builtin follows a command that the shell runs itself.
func (s *shell) builtin(step *program.Step, node syntax.Node, here dirs, argv []word.Word) flow {
	name, args := argv[0].Text, argv[1:]
	f := stay(here)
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
			if s.funcs[arg.Text] != nil {
				s.unsure[arg.Text] = true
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
		return s.runSkippingFunctions(step, node, here, argv)
	case "noglob", "nocorrect", "repeat", "-":
		// zsh runs the command that follows, in a way of its own.
		step.Does(effect.UnlistedCommand, "changes how zsh runs a command")
		if name == "repeat" && len(args) > 0 {
			argv = argv[1:]
		}
		return s.runSkippingFunctions(step, node, here, argv)
	case "let", "wait", "jobs":
		if name == "let" || slices.ContainsFunc(args, func(w word.Word) bool {
			return !w.Numeric() && !catalog.Listed("-l -n -r -s %1 %2", w.Text) && (name != "jobs" || !w.Is("-p"))
		}) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "The arguments of `"+name+"` cannot be followed.")
		}
	}
	return f
}

// comparisons are the operators of test that take numbers.
const comparisons = "-eq -ne -lt -le -gt -ge"

// checkTest notes the ways in which test runs code: -v, and in zsh -t, with a subscript.
func checkTest(step *program.Step, args []word.Word) {
	isComparison := func(w word.Word) bool { return catalog.Listed(comparisons, w.Text) }
	for i, arg := range args {
		neighbours := args[max(i-1, 0):min(i+2, len(args))]
		if arg.Secret && len(args) > 1 && slices.ContainsFunc(neighbours, isComparison) {
			step.Prints(arg) // the error quotes what is no number
		}
		maySplit := arg.Split && arg.Doubt == word.Any && arg.Files == nil
		if maySplit || i+1 < len(args) && mayEvaluateSubscript(arg, args[i+1]) {
			step.Note(effect.ShellExpansion, effect.BlindAll, "An unquoted or unknown operand of `test` can run code.")
			return
		}
	}
}

// mayEvaluateSubscript reports whether an operator of test may take its operand for a variable with a subscript.
func mayEvaluateSubscript(operator, operand word.Word) bool {
	takesVariable := operator.Is("-v") || operator.Is("-R") || operator.MayBeFlag() || operator.Is("-t") && !operand.Numeric()
	return takesVariable && (operand.Doubt == word.Any || strings.Contains(operand.Text, "["))
}

// jump follows exit, return, break, continue and shift.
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
	step.Part().Quiet = true
	if len(args) == 0 {
		step.Note(effect.SecretsFile, 0, "`set` prints every variable, and some may hold secrets.")
	}
	for i := 0; i < len(args); i++ {
		flag := args[i].Text
		if flag == "--" || !args[i].MayBeFlag() && !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "+") {
			s.args = nil
			return
		}
		letters, named := strings.CutSuffix(flag[1:], "o")
		if strings.Contains(letters, "x") && flag[0] == '-' || named && i+1 < len(args) && args[i+1].Is("xtrace") {
			s.runner.Tracing = true
		}
		unknownOption := false
		if named && i+1 < len(args) { // a last -o only lists the options
			i++
			flag += " " + args[i].Text
			unknownOption = !catalog.Listed("pipefail errexit nounset xtrace errtrace verbose noclobber", args[i].Text)
		}
		if unknownOption || flag == "-" || flag[0] == word.Hole[0] || strings.Trim(letters, "euxvEC") != "" {
			step.Note(effect.ShellExpansion, 0, "`set "+flag+"` changes how the shell runs later commands.")
		}
	}
}
