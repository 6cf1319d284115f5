package powershell

import (
	"os"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

const (
	// automatic lists the variables that PowerShell itself keeps changing, or that it does not let change.
	automatic = "matches input args error this foreach switch lastexitcode pid host true false null iswindows islinux ismacos iscoreclr " +
		"stacktrace myinvocation nestedpromptlevel shellid consolefilename enabledexperimentalfeatures"
	// steering lists the variables that decide what later words and commands mean.
	steering = "_ psitem home pwd executioncontext psdefaultparametervalues psmoduleautoloadingpreference psnativecommandargumentpassing " +
		"pssessionoption pssessionconfigurationname psemailserver profile"
	// folders lists the environment variables whose value Gatepost shares with the agent's shell.
	folders = "TEMP TMP TMPDIR APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) SYSTEMROOT WINDIR SYSTEMDRIVE"
)

// splitName returns the scope or drive of a variable and the rest of its name, in lower case.
func splitName(n *node) (scope, name string) {
	name = strings.ToLower(n.text)
	if before, after, found := strings.Cut(name, ":"); found {
		return before, after
	}
	return "", name
}

func isScope(scope string) bool { return catalog.Listed("global script local private", scope) }

func (s *shell) variable(n *node) value {
	scope, name := splitName(n)
	switch {
	case scope == "env":
		return s.environment(name)
	case scope != "" && !isScope(scope):
		return s.unknownCode(n, "$"+n.text, "reads a file or another drive", scalar(word.Of(n.text)), scalar(word.Of(name)))
	case name == "executioncontext":
		return s.unknownCode(n, "$"+n.text, "gives access to all of the shell")
	case scope != "":
		return derivedFrom(s.stored(name))
	}
	switch name {
	case "_", "psitem":
		return s.item
	case "null":
		return nothing()
	case "true", "false":
		return scalar(word.Of(strings.ToUpper(name[:1]) + name[1:]))
	case "home":
		return scalar(program.PathWord(s.runner.Dirs.Home))
	case "profile": // its usual place; the name alone makes it a start-up file
		return scalar(program.PathWord(s.runner.Dirs.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"))
	case "pwd":
		return s.location()
	case "lastexitcode", "pid":
		return anyNumber()
	case "matches", "psversiontable", "?":
		if _, assigned := s.variables[name]; !assigned {
			return anyText()
		}
		return derivedFrom(s.stored(name))
	}
	if catalog.Listed(automatic, name) || strings.HasPrefix(name, "ps") || strings.HasSuffix(name, "preference") {
		return anyObject()
	}
	return s.stored(name)
}

// environment returns the value of an environment variable, whose name may be in any case.
func (s *shell) environment(name string) value {
	name = strings.ToUpper(name)
	w := word.Unknown(word.Any)
	v, changed := s.variables["env:"+name]
	switch {
	case changed && v.text().Known():
		return scalar(v.text())
	case changed:
	case name == "USERPROFILE" || name == "HOME":
		w = program.PathWord(s.runner.Dirs.Home)
	case catalog.Listed(folders, name) && os.Getenv(name) != "":
		w = program.PathWord(os.Getenv(name))
	}
	// A name with a wildcard stands for several variables.
	w.Secret = catalog.SecretVariable(name) || strings.ContainsAny(name, "*?[")
	return scalar(w)
}

func (s *shell) showsEnvironment(n *node) {
	step := s.begin(n, nil)
	step.Note(effect.SecretsFile, 0, "It could print the environment, which may hold secrets.")
}

func (s *shell) assignment(n *node) value {
	target := n.children[0]
	v := anyNumber()
	if n.text != "++" {
		v = s.use(n.children[1])
		if len(v.words) == 0 && n.children[1].kind != variableNode && n.children[1].kind != groupNode {
			v = anyText() // a command that fails leaves the old value
		}
	}
	if n.text != "=" {
		old := s.use(target)
		switch {
		case old.isNumber() && v.isNumber():
		case n.text == "+=":
			v = s.add([]value{old, v})
		default:
			v = derivedFrom(old, v)
		}
	}
	s.assign(target, v)
	return v
}

func (s *shell) assign(target *node, v value) {
	switch target.kind {
	case variableNode:
		s.assignVariable(target, v)
	case castNode:
		// The variable keeps its type, and converts each later value too.
		if name := typeName(target.children[0]); s.checkType(target.children[0], v) && makesObject(name) {
			s.noteHiddenCode(target, "The variable turns each later value into an object that can reach files.")
		}
		if variable := target.children[1]; variable.kind == variableNode {
			_, name := splitName(variable)
			s.typed = append(s.typed, name)
		}
		s.assign(target.children[1], derivedFrom(v))
	case arrayNode:
		for _, each := range target.children {
			s.assign(each, derivedFrom(v))
		}
	default:
		s.assignMember(target, v)
	}
}

func (s *shell) assignVariable(n *node, v value) {
	switch scope, name := splitName(n); {
	case scope == "env":
		s.export(n, name, v.text())
	case scope != "" && !isScope(scope):
		s.unknownCode(n, "$"+n.text, "writes to a file or another drive", scalar(word.Of(n.text)), scalar(word.Of(name)))
	case scope != "":
		s.setVariable(n, name, derivedFrom(v, s.stored(name)))
	case slices.Contains(s.typed, name):
		s.setVariable(n, name, derivedFrom(v))
	default:
		s.setVariable(n, name, v)
	}
}

func (s *shell) setVariable(n *node, name string, v value) {
	if catalog.Listed(steering, name) || strings.ContainsAny(name, word.Hole+":") {
		s.noteHiddenCode(n, "Setting `$"+word.Show(name)+"` changes how the shell reads later commands.")
	}
	if name != "null" {
		s.set(name, v)
	}
}

// export sets an environment variable.
func (s *shell) export(n *node, name string, text word.Word) {
	name = strings.ToUpper(name)
	for _, dir := range s.dirs {
		step := s.runner.Begin(s.at(n, dir), nil)
		if role := catalog.Variable(name, text.Text); role != catalog.Source && role != catalog.Write {
			step.Export(name, text)
			continue
		}
		// Export divides a list of folders at colons, as POSIX does.
		for folder := range strings.SplitSeq(text.Text, ";") {
			path := systemPath(text.With(folder))
			if hasDrive(path.Text) {
				step.Touch(path, effect.Effect{Op: effect.Write, Append: true})
				path = word.Word{}
			}
			step.Export(name, path)
		}
	}
	s.set("env:"+name, scalar(text))
}

// assignMember follows the setting of a property or an element, which is harmless only in plain data.
func (s *shell) assignMember(target *node, v value) {
	if target.kind != memberNode && target.kind != indexNode {
		s.unknownCode(target, "=", "assigns to something that cannot be followed", s.use(target))
		return
	}
	owner := target.children[0]
	if target.static && owner.kind == typeNode && typeName(owner) == "console" && catalog.Listed("outputencoding inputencoding", strings.ToLower(target.text)) {
		return
	}
	for _, child := range target.children[1:] {
		s.use(child)
	}
	// A line of text leads to its drive and provider, whose properties move the shell.
	moves := catalog.Listed("currentlocation home", strings.ToLower(target.text))
	if receiver := s.use(owner); target.static || receiver.class != plain || v.class != plain || moves {
		s.unknownCode(target, "."+target.text, "sets a property, which may change a file or the shell", receiver, v)
	}
	// Any variable may hold the same array.
	s.runner.Trace.Step(len(s.variables) / 4)
	for name, held := range s.variables {
		if held.list && !held.same(derivedFrom(held)) {
			s.set(name, derivedFrom(held))
		}
	}
}
