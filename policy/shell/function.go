package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

const maxCalls = 16

// define judges a function where it is defined, since the agent's shell may keep it.
func (s *shell) define(decl *syntax.FuncDecl, here dirs) {
	if decl.Name == nil {
		s.noteHiddenCode(decl, here[0], "The function cannot be followed.")
		return
	}
	name := decl.Name.Value
	redefines := s.funcs[name] != nil && s.funcs[name] != decl.Body
	if isBuiltin(name) || s.runner.Catalog.Find(name) != nil || redefines || isShellHook(name) {
		s.noteHiddenCode(decl.Name, here[0], "The function `"+name+"` changes what later commands do.")
	}
	if s.funcs == nil {
		s.funcs, s.unsure = map[string]*syntax.Stmt{}, map[string]bool{}
	}

	s.funcs[name] = decl.Body
	s.unsure[name] = !s.surelyDefines(decl)
	s.atUnknownTime(here, func(d dirs) flow { return s.function(decl, name, decl.Body, d, nil, nil) })
}

// isShellHook reports whether a shell calls a function of this name by itself.
func isShellHook(name string) bool {
	isTrap := strings.HasPrefix(name, "TRAP") && name != "TRAP"
	return isTrap || catalog.Listed("command_not_found_handle command_not_found_handler chpwd precmd preexec zshexit periodic", name)
}

// surelyDefines reports whether a definition is one of the outermost statements, and so always takes effect.
func (s *shell) surelyDefines(decl *syntax.FuncDecl) bool {
	at, found := slices.BinarySearchFunc(s.top, decl.Pos().Offset(), func(stmt *syntax.Stmt, offset uint) int {
		return cmp.Compare(stmt.Pos().Offset(), offset)
	})
	return found && s.top[at].Cmd == syntax.Command(decl) && !s.top[at].Background && len(s.top[at].Redirs) == 0
}

// atUnknownTime follows code that runs at some other time, when no variable is known.
func (s *shell) atUnknownTime(here dirs, code func(dirs) flow) flow {
	vars, args, jumps := s.vars, s.args, s.jumps
	s.vars, s.args = scope{secret: vars.secret}, nil
	f := code(here)
	s.vars, s.args, s.jumps = vars, args, jumps
	return f
}

// function follows a call of a function. argv is nil if its arguments are not known.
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
	s.calling = append(s.calling, name)
	s.args, s.forks = nil, 0
	if argv != nil {
		s.args = append([]word.Word{word.Unknown(word.Any)}, argv[1:]...)
	}
	var ends dirs
	// Its local variables end with it, and the others do not.
	s.maybe(func() flow {
		ends, _ = s.jumping(func() flow { return s.stmt(body, here, sharedInput(stdin)) })
		return flow{}
	})
	s.args, s.forks = args, forks
	s.calling = s.calling[:len(s.calling)-1]
	return stay(ends)
}
