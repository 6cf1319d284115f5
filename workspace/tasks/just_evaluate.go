package tasks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/display"
)

// scope evaluates expressions for one recipe, or for a module's variables.
type scope struct {
	*justRun
	module *justfile
	dir    string // where commands run
	values map[string]string
	outer  *scope // nil for a module
}

func (c *scope) variable(name string) string {
	if value, ok := c.values[name]; ok {
		return value
	} else if c.outer != nil {
		return c.outer.variable(name)
	}
	c.spend(len(c.module.vars))
	for _, b := range slices.Backward(c.module.vars) {
		if b.name == name {
			c.values[name] = unknown // ends a cycle
			c.values[name] = c.evaluate(*b.value)
			return c.values[name]
		}
	}
	return unknown
}

func (c *scope) evaluate(e expr) (value string) {
	if !c.enter(0) {
		return unknown
	}
	defer c.leave()
	switch e.kind {
	case exprText:
		value = e.text
	case exprName:
		value = c.variable(e.text)
	case exprCommand:
		value = c.output(e.text, c.dir)
	case exprTemplate:
		value = c.interpolate(e.text)
	default:
		value = c.call(e)
	}
	if !c.spend(len(value)) {
		return unknown
	}
	return value
}

func (c *scope) evaluateAll(list []expr) []string {
	values := make([]string, len(list))
	for i, e := range list {
		values[i] = c.evaluate(e)
	}
	return values
}

func (c *scope) call(e expr) string {
	if e.text == "if" {
		if test := c.evaluate(e.args[0]); test == "" || strings.Contains(test, unknown) && c.choose(e.args[3].text) {
			return c.evaluate(e.args[2])
		}
		return c.evaluate(e.args[1])
	}
	args := c.evaluateAll(e.args)
	padded := append(slices.Clip(args), "", "", "")
	a, b := padded[0], padded[1]
	switch e.text {
	case "":
		return strings.Join(args, " ")
	case "+":
		return a + b
	case "/":
		return a + "/" + b
	case "quote":
		return display.ShellQuote(a)
	case "shell":
		return c.output(a, c.dir)
	case "read":
		return c.output("cat "+display.ShellQuote(a), c.dir)
	case "env", "env_var_or_default":
		if len(args) == 2 && !c.choose("$"+a) {
			return b
		}
	case "justfile_directory", "justfile_dir":
		return filepath.Dir(c.root.file)
	case "justfile":
		return c.root.file
	case "invocation_directory", "invocation_dir":
		return c.invoked
	case "home_directory", "home_dir":
		home, _ := os.UserHomeDir()
		return cmp.Or(home, unknown)
	case "just_executable":
		return "just"
	case "os":
		return justOS()
	case "os_family":
		return justFamily()
	}
	if strings.Contains(strings.Join(args, ""), unknown) {
		return unknown
	}
	switch e.text {
	case "==", "!=":
		if (a == b) == (e.text == "==") {
			return "true"
		}
		return ""
	case "||":
		return cmp.Or(a, b)
	case "&&":
		if a == "" {
			return ""
		}
		return b
	case "trim":
		return strings.TrimSpace(a)
	case "uppercase":
		return strings.ToUpper(a)
	case "lowercase":
		return strings.ToLower(a)
	case "replace":
		if c.spend(strings.Count(a, b) * len(padded[2])) {
			return strings.ReplaceAll(a, b, padded[2])
		}
	}
	return unknown
}

// interpolate fills in each {{expression}} of text.
func (c *scope) interpolate(text string) string {
	var out strings.Builder
	for c.spend(0) {
		before, after, ok := strings.Cut(text, "{{")
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		text, ok = strings.CutPrefix(after, "{{")
		if ok {
			out.WriteString("{{")
			continue
		}
		p := justParser{search: c.search, rest: after, nested: 1}
		e := p.expression()
		p.expect("}}")
		out.WriteString(c.evaluate(e))
		text = p.rest
	}
	return unknown
}
