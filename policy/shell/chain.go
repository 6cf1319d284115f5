package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy/word"
)

// flatten lists the links of a run of pipes, or of && and ||, from the first.
func flatten(cmd *syntax.BinaryCmd, links []*syntax.BinaryCmd) []*syntax.BinaryCmd {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	for {
		links = append(links, cmd)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		cmd = left
	}
}

func (s *shell) pipeline(cmd *syntax.BinaryCmd, from dirs, stdin *word.Word) flow {
	s.forks++
	defer func() { s.forks-- }()
	links := flatten(cmd, make([]*syntax.BinaryCmd, 0, 4))
	first := len(s.runner.Trace.Parts)
	// All stages start at once, so each may open a file before an earlier one has read it.
	stage := func(stmt *syntax.Stmt, d dirs) flow {
		earlier := s.since(first)
		f := s.stmt(stmt, d, stdin)
		s.runner.Feed(s.since(earlier.To), earlier, nil)
		return f
	}
	for _, link := range links {
		out := s.subshell(from, func(d dirs) flow {
			if link == links[0] {
				return stage(link.X, d)
			}
			return stage(link.X.Cmd.(*syntax.BinaryCmd).Y, d)
		}).out
		if link.Op == syntax.PipeAll {
			out = word.Unknown(word.Any)
		}
		stdin = &out
	}
	allButLast := s.since(first)
	// The last command runs in a subshell in bash, and in this shell in zsh.
	f := s.maybe(func() flow { return stage(cmd.Y, from) })
	if s.runner.Trace.Rerouted() && s.writesSince(first) {
		s.resolveAgain(allButLast)
	}
	all := f.any().or(from)
	return flow{all, all, f.out}
}

// chain follows a run of commands joined by && and ||.
func (s *shell) chain(cmd *syntax.BinaryCmd, from dirs, stdin *word.Word) flow {
	links := flatten(cmd, make([]*syntax.BinaryCmd, 0, 8))
	f := s.stmt(links[0].X, from, stdin)
	// From mark on, what is set holds only while the same operator goes on.
	mark := -1
	for i, link := range links {
		if mark >= 0 && link.Op != links[i-1].Op {
			s.weaken(mark)
		}
		goOn, skip := &f.ok, &f.fail
		if link.Op == syntax.OrStmt {
			goOn, skip = skip, goOn
		}
		skipped, before := *skip, f.out
		if mark < 0 && len(skipped) > 0 {
			mark = len(s.vars.log)
		}
		reached := len(*goOn) > 0
		f = s.reach(*goOn, from, func(d dirs) flow { return s.stmt(link.Y, d, stdin) })
		*skip = skipped.or(*skip)
		switch {
		case !reached:
			f.out = before
		case before.Is("") && len(skipped) == 0:
		case f.out.Is("") && !before.Known():
			f.out = before
		case before.Doubt == word.Number && f.out.With(trimNewlines(f.out.Text)).Numeric():
			f.out = before
		default:
			f.out = word.Unknown(word.Any)
		}
	}
	if mark >= 0 {
		s.weaken(mark)
	}
	return f
}
