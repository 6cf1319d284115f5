package tasks

import (
	"os"
	"runtime"
	"strings"
)

type variable struct {
	text      string
	recursive bool // text is expanded at each use
	override  bool
}

type assignment struct {
	name, op, value          string
	export, override, define bool
}

func parseAssignment(line string) (a assignment, ok bool) {
	for {
		word, rest := cutWord(line)
		isModifier := word == "export" || word == "override" || word == "private" || word == "define"
		isName := rest == "" || strings.HasPrefix(strings.TrimLeft(rest, ":+?!"), "=")
		if !isModifier || isName {
			break
		}
		a.export = a.export || word == "export"
		a.override = a.override || word == "override"
		a.define = a.define || word == "define"
		line = rest
	}
	left, value, ok := cutOutside(line, "=")
	name := strings.TrimRight(left, ":+?!")
	a.name, a.op = strings.TrimSpace(name), left[len(name):]+"="
	a.value = strings.ReplaceAll(strings.TrimLeft(value, " \t"), `\#`, "#")
	return a, a.define || ok && a.name != "" && indexOutside(a.name, ": \t") < 0
}

func (m *makefile) set(name, text string) { m.vars[name] = variable{text: text} }

func (m *makefile) evaluate(a assignment) variable {
	switch a.op {
	case "=", "?=", "+=":
		return variable{text: a.value, recursive: true}
	case "!=":
		return variable{text: m.shell(m.expand(a.value))}
	}
	return variable{text: m.expand(a.value)}
}

func (m *makefile) assign(a assignment) {
	name := strings.TrimSpace(m.expand(a.name))
	old, defined := m.vars[name]
	v := m.evaluate(a)
	if a.export {
		m.exported[name] = true
	}
	if strings.Contains(name, unknown) || name == ".EXTRA_PREREQS" || name == "MAKEFLAGS" && strings.Contains(a.value, "=") {
		m.opaque()
	}
	if builtin, ok := m.builtin(name); ok && !defined {
		old, defined = builtin, true
	}
	if old.override && !a.override || a.op == "?=" && defined {
		return
	}
	if a.op == "+=" && defined {
		if !old.recursive {
			v = variable{text: m.expand(a.value)}
		}
		if old.text != "" && m.spend(len(old.text)) {
			v.text = old.text + " " + v.text
		}
	}
	v.override = a.override
	m.vars[name] = v
}

// lookup finds a variable. One that the makefile does not set is either empty
// or comes from the environment.
func (m *makefile) lookup(name string) variable {
	v, ok := m.vars[name]
	if !ok {
		v, ok = m.builtin(name)
	}
	if ok {
		return v
	}
	mayBeInEnvironment := name != "" && nameLength(name, "_") == len(name) && name[0] > '9'
	if strings.Contains(name, unknown) || mayBeInEnvironment && m.choose("$"+name) {
		v.text = unknown
	}
	return v
}

func (m *makefile) builtin(name string) (variable, bool) {
	var text string
	switch name {
	case "MAKE":
		text = "make"
	case "CURDIR", "PWD":
		text = m.dir
	case "HOME":
		text, _ = os.UserHomeDir()
	case "PATH":
		text = unknown
	case "SHELL":
		text = "/bin/sh"
	case "RM":
		text = "rm -f"
	case "CC", "AR", "AS", "LD":
		text = strings.ToLower(name)
	case "CXX":
		text = "g++"
	case "OS":
		if runtime.GOOS == "windows" {
			text = "Windows_NT"
		}
		return variable{text: text}, text != ""
	case "@D", "<D", "^D", "*D", "?D":
		return variable{text: "$(patsubst %/,%,$(dir $" + name[:1] + "))", recursive: true}, true
	case "@F", "<F", "^F", "*F", "?F":
		return variable{text: "$(notdir $" + name[:1] + ")", recursive: true}, true
	}
	return variable{text: text}, text != ""
}

func (m *makefile) value(name string) string {
	v := m.lookup(name)
	if v.recursive {
		return m.expand(v.text)
	}
	return v.text
}

// referenceLength measures the reference that starts text, from its $.
func referenceLength(text string) int {
	if len(text) < 2 || text[1] != '(' && text[1] != '{' {
		return min(len(text), 2)
	}
	for i, depth := 1, 0; i < len(text); i++ {
		if text[i] == text[1] {
			depth++
		} else if text[i] == closer(text[1]) {
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func closer(open byte) byte {
	if open == '(' {
		return ')'
	}
	return '}'
}

func (m *makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if !m.enter(len(text)) {
		return unknown
	}
	defer m.leave()
	var out strings.Builder
	for {
		i := strings.IndexByte(text, '$')
		if i < 0 {
			return out.String() + text
		}
		end := i + referenceLength(text[i:])
		value := m.reference(text[i:end])
		if !m.spend(len(value)) {
			return unknown
		}
		out.WriteString(text[:i])
		out.WriteString(value)
		text = text[end:]
	}
}

func (m *makefile) reference(ref string) string {
	switch {
	case ref == "$" || ref == "$$":
		return "$"
	case ref[1] != '(' && ref[1] != '{':
		return m.value(ref[1:])
	case ref[len(ref)-1] != closer(ref[1]):
		return m.opaque()
	}
	inner := ref[2 : len(ref)-1]
	if n := nameLength(inner, "-"); n > 0 && n < len(inner) && strings.IndexByte(" \t\\\n", inner[n]) >= 0 {
		rest := strings.TrimLeft(joinLines(inner[n:]), " \t\n")
		return m.function(inner[:n], func(count int) []string { return splitArguments(rest, ref[1], count) })
	}
	inner = m.expand(inner)
	name, change, _ := strings.Cut(inner, ":")
	from, to, ok := strings.Cut(change, "=")
	if !ok {
		return m.value(inner)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.textFunction("patsubst", []string{from, to, m.value(name)})
}

// splitArguments cuts text at its outermost commas into at most count parts,
// or any number if count is 0.
func splitArguments(text string, open byte, count int) (args []string) {
	start, depth := 0, 0
	for i := 0; i < len(text) && len(args) != count-1; i++ {
		switch c := text[i]; {
		case c == open:
			depth++
		case c == closer(open):
			depth--
		case c == ',' && depth == 0:
			args = append(args, text[start:i])
			start = i + 1
		}
	}
	return append(args, text[start:])
}
