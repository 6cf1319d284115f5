package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/program"
	"gatepost/policy/word"
)

// call follows a simple command in the one directory of here.
func (s *shell) call(call *syntax.CallExpr, here dirs, stdin *word.Word) flow {
	dir := here[0]
	substitutions, first := s.substitutions, len(s.runner.Trace.Parts)
	argv := s.fields(call.Args, dir)
	words := s.since(first)
	if s.substitutions > substitutions && stdin != nil && stdin.Known() {
		stdin = sharedInput(stdin) // a substitution may have read a piece of it
	}
	if len(argv) == 0 {
		for _, a := range call.Assigns {
			s.assign(a, dir, a.Name.Value, s.assigned(a, dir))
		}
		if s.substitutions > substitutions {
			return flow{ok: here, fail: here}
		}
		return flow{ok: here}
	}
	if len(call.Assigns) > 0 {
		s.assignFor(call, argv[0], dir)
	}
	place := s.at(call, dir)
	place.Stdin = stdin
	f := s.run(call, place, here, argv, true)
	s.feedWords(words)
	return f
}

// assignFor follows the assignments before a command. They hold for it, and in some shells for longer.
func (s *shell) assignFor(call *syntax.CallExpr, name word.Word, dir string) {
	mark := len(s.vars.log)
	step := s.runner.Begin(s.at(call, dir), nil)
	for _, a := range call.Assigns {
		v := s.assigned(a, dir)
		if a.Name.Value != "IFS" || !name.Is("read") {
			step.Export(a.Name.Value, v.value)
			s.vars.put(a.Name.Value, v)
		}
	}
	s.weaken(mark)
}

// run follows a function, a builtin or a program.
func (s *shell) run(node syntax.Node, place program.Place, here dirs, argv []word.Word, functions bool) flow {
	name := argv[0].Text
	if body, ok := s.funcs[name]; ok && functions {
		f := s.function(node, name, body, here, argv, place.Stdin)
		// Where its definition did not run, the name still means a program.
		if s.unsure[name] {
			f = f.or(s.run(node, place, here, argv, false))
		}
		return f
	}
	if !isBuiltin(name) {
		return flow{here, here, s.runner.Run(place, argv)}
	}
	step := s.runner.Begin(place, argv)
	step.Part().Named = 1
	return s.builtin(&step, node, here, argv)
}
