package powershell

import (
	"path/filepath"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// command follows a command with its redirections. input is nil unless it is piped something.
func (s *shell) command(n *node, input *value) value {
	if len(n.redirects) == 0 {
		return s.invoke(n, input)
	}
	return s.redirected(n, func() (out value) {
		s.maybe(func() { out = s.invoke(n, input) })
		return out
	})
}

func (s *shell) invoke(n *node, input *value) value {
	first := n.children[0]
	if first.kind == blockNode {
		for _, argument := range n.children[1:] {
			s.argument(argument, s.use)
		}
		return s.block(first, anyObject())
	}
	name := word.Of(first.text)
	if first.kind != stringNode {
		name = s.use(first).text()
	}
	cmdlet := s.findCmdlet(n, name)
	if cmdlet == nil {
		return s.native(n, name, input)
	}
	s.runner.Trace.Step(len(n.children) * len(n.children) / 64) // binding compares each argument with the others
	alias := strings.ToLower(name.Text)
	if !catalog.Listed(catalog.PowerShell().Programs, alias) {
		return s.cmdlet(n, cmdlet, alias, input)
	}
	// It is the cmdlet in version 5.1, if the arguments fit, and a program in version 7.
	if fits(cmdlet, n) {
		s.cmdlet(n, cmdlet, alias, input)
	}
	return s.native(n, name, input)
}

// findCmdlet returns the cmdlet that a name means, or nil for a program.
func (s *shell) findCmdlet(n *node, name word.Word) *catalog.Cmdlet {
	if !name.Known() || s.cmd && n.text == "&" {
		return nil
	}
	if module, rest, found := strings.Cut(name.Text, `\`); found && hasPrefixFold(module, "Microsoft.PowerShell.") {
		return catalog.FindCmdlet(rest)
	}
	return catalog.FindCmdlet(name.Text)
}

// argument follows the value, if any, of an argument or a parameter with a function.
func (s *shell) argument(n *node, follow func(*node) value) value {
	if n.kind != parameterNode {
		return follow(n)
	}
	if len(n.children) == 0 {
		return nothing()
	}
	return follow(n.children[0])
}

// redirected follows a node's redirections, which open their files before its code runs.
func (s *shell) redirected(n *node, code func() value) value {
	first := len(s.runner.Trace.Parts)
	var outputs []int // the positions of the parts that get standard output
	moved, merged := false, false
	for _, redirect := range n.redirects {
		isOutput := strings.IndexByte(">1*", redirect.text[0]) >= 0
		if len(redirect.children) == 0 {
			merged = true
			continue
		}
		moved = moved || isOutput
		target := s.use(redirect.children[0])
		if len(target.words) == 0 {
			continue // $null
		}
		appends := strings.HasSuffix(redirect.text, ">>")
		for _, dir := range s.dirs {
			step := s.runner.Begin(s.at(redirect, dir), nil)
			for _, path := range s.paths(scalar(target.text()), dir, wildcards) {
				step.Touch(path, effect.Effect{Op: effect.Write, Append: appends, Truncates: !appends})
			}
			if isOutput {
				outputs = append(outputs, step.At)
			}
		}
	}
	redirections := s.since(first)
	out := code()
	s.runner.Feed(redirections, s.since(first), nil)
	if merged {
		out = out.then(anyOf(out.class))
	}
	for _, at := range outputs {
		text := out.lines("\n")
		program.RecordOutput(s.runner.Trace, at, text)
		s.feedMarks(n, program.Span{From: at - 1, To: at}, text)
	}
	if moved {
		return nothing()
	}
	return out.selection() // a file that cannot be opened keeps the command from running
}

// activates reports whether a command is the script that switches to a Python virtual environment.
func (s *shell) activates(n *node, name word.Word, dir string) bool {
	base := filepath.Base(name.Text)
	if !name.Known() || base == name.Text || len(n.children) > 1 || program.Canonical(base) != "activate" || dir == "" {
		return false
	}
	path := s.absolute(dir, name.Text)
	real := s.runner.Trace.Real(path)
	if !program.InVirtualenv(real) || s.runner.Trace.Dirty() {
		return false
	}
	step := s.runner.Begin(s.at(n, dir), []word.Word{name})
	step.Touch(name, effect.Effect{Op: effect.Run})
	step.Does(effect.ProjectCheck, "")
	return true
}
