package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

const maxCalls = 16

// call follows a simple command in the one directory of here.
func (s *shell) call(call *syntax.CallExpr, here dirs, stdin *word.Word) flow {
	dir, substitutions, first := here[0], s.substitutions, len(s.runner.Trace.Parts)
	argv := s.fields(call.Args, dir)
	words := s.since(first)
	if s.substitutions > substitutions && stdin != nil && stdin.Known() {
		stdin = shared(stdin) // a substitution may have read a piece of it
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

// define judges a function where it is defined, since the agent's shell may keep it.
func (s *shell) define(decl *syntax.FuncDecl, here dirs) {
	if decl.Name == nil {
		s.doubt(decl, here[0], "The function cannot be followed.")
		return
	}
	name := decl.Name.Value
	if isBuiltin(name) || s.runner.Catalog.Find(name) != nil || s.funcs[name] != nil && s.funcs[name] != decl.Body ||
		catalog.Listed("command_not_found_handle command_not_found_handler chpwd precmd preexec zshexit periodic", name) || len(name) > 4 && name[:4] == "TRAP" {
		s.doubt(decl.Name, here[0], "The function `"+name+"` changes what later commands do.")
	}
	if s.funcs == nil {
		s.funcs, s.unsure = map[string]*syntax.Stmt{}, map[string]bool{}
	}
	at, found := slices.BinarySearchFunc(s.top, decl.Pos().Offset(), func(stmt *syntax.Stmt, offset uint) int { return cmp.Compare(stmt.Pos().Offset(), offset) })
	s.funcs[name] = decl.Body
	s.unsure[name] = !found || s.top[at].Cmd != syntax.Command(decl) || s.top[at].Background || len(s.top[at].Redirs) > 0
	s.later(here, func(d dirs) flow { return s.function(decl, name, decl.Body, d, nil, nil) })
}

// later follows code that runs at some other time, when no variable is known.
func (s *shell) later(here dirs, code func(dirs) flow) flow {
	vars, args, jumps := s.vars, s.args, s.jumps
	s.vars, s.args = scope{secret: vars.secret}, nil
	f := code(here)
	s.vars, s.args, s.jumps = vars, args, jumps
	return f
}

func (s *shell) function(node syntax.Node, name string, body *syntax.Stmt, here dirs, argv []word.Word, stdin *word.Word) flow {
	if slices.Contains(s.calling, name) {
		step := s.runner.Begin(s.at(node, here[0]), nil)
		if s.forks > 0 {
			step.Note(effect.Forbidden, 0, "The function `"+name+"` starts copies of itself without end.")
		} else {
			step.Note(effect.ShellExpansion, effect.BlindAll, "The function `"+name+"` calls itself, which cannot be followed.")
		}
		return stay(here)
	}
	if len(s.calling) == maxCalls {
		panic(effect.Limit("it nests function calls more than 16 deep"))
	}
	args, forks := s.args, s.forks
	s.args, s.forks, s.calling = argv, 0, append(s.calling, name)
	if argv != nil {
		s.args = append([]word.Word{word.Unknown(word.Any)}, argv[1:]...)
	}
	var ends dirs
	// Its local variables end with it, and the others do not.
	s.maybe(func() flow {
		ends, _ = s.jumping(func() flow { return s.stmt(body, here, shared(stdin)) })
		return flow{}
	})
	s.args, s.forks, s.calling = args, forks, s.calling[:len(s.calling)-1]
	return stay(ends)
}
