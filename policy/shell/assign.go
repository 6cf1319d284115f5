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
	"gatepost/workspace/file"
)

const (
	// steering lists the variables that decide what words and directory changes mean.
	steering = "IFS PWD OLDPWD DIRSTACK dirstack argv nameddirs galiases saliases histchars"
	// integers lists the others whose new value some shell evaluates as arithmetic.
	integers = "COLUMNS LINES SHLVL HISTCMD HISTSIZE SAVEHIST SRANDOM MAILCHECK FUNCNEST KEYTIMEOUT LISTMAX LOGCHECK GID EGID ERRNO " +
		"TMOUT PERIOD BAUD DIRSTACKSIZE REPORTTIME REPORTMEMORY TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT ZLE_RPROMPT_INDENT"
	// maxAppended is the longest text, in bytes, and maxElements the longest array that += is followed for.
	maxAppended, maxElements = 1024, 256
)

// assign sets a shell variable. One that programs or the shell itself read is
// judged as exported, since it may well be.
func (s *shell) assign(node syntax.Node, dir, name string, v variable) {
	isArithmetic := name != "status" && (catalog.Listed(counters, name) || catalog.Listed(integers, name))
	switch role := catalog.Variable(name, v.value.Text); {
	case catalog.Listed(steering, name), isArithmetic && !v.value.Numeric():
		s.noteHiddenCode(node, dir, "Setting `"+name+"` changes how the shell reads later commands.")
	case name == "path" && v.value.Known() && v.list == nil && dir != "" && s.isFile(dir, v.value.Text):
		// In zsh this is PATH, and a file there offers no program.
	case role != "" && (role != catalog.Text || v.value.Secret):
		step := s.runner.Begin(s.at(node, dir), nil)
		step.Export(name, v.value)
	}
	s.vars.put(name, v)
}

// isFile reports whether a name surely means a file, and so no directory of programs.
func (s *shell) isFile(dir, name string) bool {
	exists, isDir := s.runner.Trace.Stat(file.Join(dir, name))
	return !isDir && !strings.Contains(name, ":") && !s.runner.Trace.Dirty() && (exists || filepath.Ext(name) != "")
}

// assigned works out the value of NAME=VALUE in any of its forms.
func (s *shell) assigned(a *syntax.Assign, dir string) variable {
	old := s.vars.values[a.Name.Value]
	if a.Array == nil {
		s.arithmetic(a.Index, dir)
		value := s.text(a.Value, dir)
		if a.Index != nil || a.Append && old.list != nil || a.Value != nil && strings.Contains(a.Value.Lit(), ":~") {
			value = value.AsUnknown()
		} else if a.Append {
			before := s.lookup(a.Name.Value, dir)
			if len(before.Text) > maxAppended {
				before = before.AsUnknown()
			}
			value = before.Plus(value)
		}
		return variable{set: true, value: asVariableValue(value)}
	}
	v := variable{set: true, value: word.Unknown(word.Any), list: []word.Word{}}
	exact := !a.Append || old.list != nil && len(old.list) <= maxElements
	if a.Append && exact {
		s.runner.Trace.Step(len(old.list) / 8)
		v.list = slices.Clone(old.list)
	}
	for _, element := range a.Array.Elems {
		s.arithmetic(element.Index, dir)
		exact = exact && element.Index == nil
		if element.Value != nil {
			v.list = append(v.list, s.fields([]*syntax.Word{element.Value}, dir)...)
		}
	}
	v.value.Secret = slices.ContainsFunc(v.list, func(w word.Word) bool { return w.Secret })
	if !exact {
		v.list = nil
	}
	return v
}

// target checks the name of a variable that a builtin sets, and sets it.
func (s *shell) target(step *program.Step, node syntax.Node, name, value word.Word) {
	if !syntax.ValidName(name.Text) {
		step.Note(effect.ShellExpansion, effect.BlindAll, "Setting a variable whose name is not plain can run code.")
		return
	}
	s.assign(node, step.Dir, name.Text, variable{set: true, value: value})
}

// read follows read and mapfile, which set variables from their input.
func (s *shell) read(step *program.Step, node syntax.Node, argv []word.Word) {
	line, names := word.Unknown(word.Any), argv[1:]
	whole := argv[0].Is("read") // whether a variable gets one whole item of the input
	step.TakesInput()
	for len(names) > 0 && strings.HasPrefix(names[0].Text, "-") {
		flag := names[0].Text
		names = names[1:]
		switch {
		case catalog.Listed("-r -s", flag) || flag == "-t" && !argv[0].Is("read"):
		case catalog.Listed("-a -ra -A -rA", flag):
			whole = false
		case catalog.Listed("-d -rd -p -rp -n -N -t -u", flag) && len(names) > 0 && !names[0].Split:
			nulDelimited := strings.HasSuffix(flag, "d") && names[0].Is("")
			whole = whole && nulDelimited
			names = names[1:]
		default:
			step.Note(effect.ShellExpansion, effect.BlindAll, "`"+argv[0].Text+"` is given `"+flag+"`, which cannot be followed.")
		}
	}
	if step.Stdin != nil && step.Stdin.Text == word.Hole && whole && len(names) == 1 {
		line = *step.Stdin
		line.Split = true
	}
	for _, name := range names {
		s.target(step, node, name, asVariableValue(line))
	}
}
