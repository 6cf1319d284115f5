package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// declare follows export, declare, local and their kin.
func (s *shell) declare(clause *syntax.DeclClause, dir string) {
	argv := []word.Word{word.Of(clause.Variant.Value)}
	values := map[int]variable{}
	for _, a := range clause.Args {
		switch {
		case a.Name == nil:
			argv = append(argv, s.fields([]*syntax.Word{a.Value}, dir)...)
		case a.Naked && a.Index == nil:
			argv = append(argv, word.Of(a.Name.Value))
		default:
			v := s.assigned(a, dir)
			values[len(argv)] = v
			argv = append(argv, word.Of(a.Name.Value+"=").Plus(v.value))
		}
	}
	step := s.runner.Begin(s.at(clause, dir), argv)
	s.declared(&step, clause, argv, values)
}

// declared follows a declaration whose words are expanded. values holds those
// that the parser saw as assignments, by index.
func (s *shell) declared(step *program.Step, node syntax.Node, argv []word.Word, values map[int]variable) {
	step.Part().Quiet = true
	verb, named := argv[0].Text, false
	exports := verb == "export"
	array := word.Contains(argv, "-a")
	if verb == "readonly" || verb == "nameref" {
		step.Note(effect.ShellExpansion, 0, "`"+verb+"` changes what later assignments do.")
	}
	for i, w := range argv[1:] {
		name, text, assigns := strings.Cut(w.Text, "=")
		switch {
		case w.Is("-p") && i+2 < len(argv):
			step.Note(effect.SecretsFile, 0, "`"+verb+" -p` prints variables that may hold secrets.")
		case w.Is("-F") && len(argv) == 2:
			named = true // it lists the names of functions
		case w.Is("-x"):
			exports = true
		case w.Is("-a") || w.Is("-g") || w.Is("--") || w.Is("-p"):
		case !syntax.ValidName(name) || w.Split:
			named = true
			step.Note(effect.ShellExpansion, effect.BlindAll, "`"+verb+"` is given `"+w.Text+"`, which can change what later commands do.")
		default:
			named = true
			v, parsed := values[i+1]
			if !parsed {
				v = variable{set: true, value: w.With(text)}
			}
			if !assigns {
				v.value = s.lookup(name, step.Dir)
				if verb != "export" && (verb != "local" || len(s.calling) == 0) {
					step.Prints(v.value) // as zsh does
				}
			}
			// Given to an array, such text is expanded once more.
			if verb != "export" && v.list == nil && assigns && (v.value.Doubt == word.Any && array || strings.HasPrefix(v.value.Text, "(")) {
				step.Note(effect.ShellExpansion, effect.BlindAll, "`"+verb+"` may expand its value a second time.")
			}
			if exports {
				step.Export(name, v.value)
			}
			// local fails outside a function, and a bare name may empty the variable.
			if verb == "local" && len(s.calling) == 0 || !assigns && verb != "export" {
				v = variable{set: true, value: v.value.Or(word.Unknown(word.Any))}
			}
			if assigns || verb != "export" {
				s.assign(node, step.Dir, name, v)
			}
		}
	}
	if !named {
		step.Note(effect.SecretsFile, 0, "`"+verb+"` prints the environment, which may hold secrets.")
	}
}
