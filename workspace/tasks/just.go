package tasks

import (
	"os"
	"path/filepath"
	"strings"
)

// justRun is one invocation of just.
type justRun struct {
	*search
	root      *justfile
	invoked   string // the directory that just was started in
	overrides map[string]string
	scopes    map[*justfile]*scope
	done      map[invocation]bool
}

type invocation struct {
	recipe *recipe
	args   string
}

func findJust(s *search, file, dir string, words []string) (found bool) {
	overrides := map[string]string{}
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		overrides[name] = value
	}
	try := func(file string) (fallback bool) {
		root := parseJustfile(s, file)
		s.explore(func() {
			r := justRun{s, root, dir, overrides, map[*justfile]*scope{}, map[invocation]bool{}}
			found = r.runWords(words)
		})
		return !found && root.enabled("fallback")
	}
	if file != "" {
		try(file)
		return found
	}
	for dir := range upward(dir) {
		if file := justfileIn(dir); file != "" && !try(file) {
			break
		}
	}
	return found
}

// justfileIn lists dir, because just takes the name in any letter case.
func justfileIn(dir string) string {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimPrefix(entry.Name(), "."), "justfile") {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

func (j *justfile) enabled(setting string) bool { return j.settings[setting].text == "true" }

// lookup follows modules and aliases to a recipe. It returns the words after it.
func (j *justfile) lookup(words []string) (module *justfile, name string, rest []string) {
	for range maxDepth {
		if len(words) == 0 {
			return j, j.first, nil
		}
		head, tail, nested := strings.Cut(words[0], "::")
		words = words[1:]
		if nested {
			words = append([]string{tail}, words...)
		}
		if target, ok := j.aliases[head]; ok {
			words = append([]string{target}, words...)
		} else if load := j.modules[head]; load != nil {
			j = load()
		} else {
			return j, head, words
		}
	}
	return j, "", nil
}

// runWords runs each recipe that words name, with the arguments that it takes.
func (r *justRun) runWords(words []string) bool {
	r.scope(r.root)
	for first := true; first || len(words) > 0; first = false {
		module, name, rest := r.root.lookup(words)
		recipes := module.recipes[name]
		if recipes == nil {
			if !first {
				r.opaque()
			}
			return !first
		}
		if first {
			r.task.Name = name
		}
		parameters := recipes[0].parameters
		count := min(len(rest), len(parameters))
		if count > 0 && parameters[len(parameters)-1].variadic {
			count = len(rest)
		}
		r.run(module, name, rest[:count])
		words = rest[count:]
	}
	return true
}

// scope evaluates a module's settings and variables, once.
func (r *justRun) scope(module *justfile) *scope {
	if c := r.scopes[module]; c != nil {
		return c
	}
	c := &scope{justRun: r, module: module, dir: filepath.Dir(module.file), values: map[string]string{}}
	r.scopes[module] = c
	if module == r.root {
		for name, value := range r.overrides {
			c.values[name] = value
		}
	}
	for name, value := range module.settings {
		switch name {
		case "working-directory":
			c.dir = resolve(c.dir, c.evaluate(value))
		case "shell", "script-interpreter":
			if !isShell(c.evaluateAll(value.args)) {
				r.opaque()
			}
		case "allow-duplicate-recipes", "allow-duplicate-variables", "export", "fallback", "ignore-comments", "lazy", "no-exit-message",
			"positional-arguments", "quiet", "tempdir", "unstable", "windows-powershell", "windows-shell":
		default: // the dotenv settings too: they set variables that are not read here
			if value.text != "false" {
				r.opaque()
			}
		}
	}
	for _, b := range module.vars {
		value := c.variable(b.name)
		if b.exported || module.enabled("export") {
			r.export(b.name, value, c.dir)
		}
	}
	return c
}

func (r *justRun) run(module *justfile, name string, args []string) {
	if module.recipes[name] == nil {
		r.opaque()
	}
	for _, recipe := range module.recipes[name] {
		key := invocation{recipe, strings.Join(args, "\n")}
		if r.done[key] || !r.enter(len(key.args)) {
			continue
		}
		r.done[key] = true
		c := r.scope(module).bind(recipe, args)
		restore := r.inStep(name, false)
		c.runAll(recipe.before)
		c.body(recipe)
		c.runAll(recipe.after)
		restore()
		r.leave()
	}
}

func (c *scope) bind(r *recipe, args []string) *scope {
	inner := &scope{c.justRun, c.module, c.dir, map[string]string{}, c}
	for i, p := range r.parameters {
		var value string
		switch {
		case r.attributes["arg"] != nil: // arguments may be options, in any order
			value = c.opaque()
		case i < len(args) && p.variadic:
			value = strings.Join(args[i:], " ")
		case i < len(args):
			value = args[i]
		case p.value != nil:
			value = inner.evaluate(*p.value)
		case !p.variadic:
			value = unknown
		}
		inner.values[p.name] = value
		if p.exported || c.module.enabled("export") {
			c.export(p.name, value, c.dir)
		}
	}
	return inner
}

func (c *scope) runAll(dependencies []expr) {
	for _, d := range dependencies {
		module, name, _ := c.module.lookup([]string{d.text})
		c.run(module, name, c.evaluateAll(d.args))
	}
}

func (c *scope) body(r *recipe) {
	dir := c.dir
	if r.attributes["no-cd"] != nil {
		dir = c.invoked
	}
	if chosen := c.evaluateAll(r.attributes["working-directory"]); len(chosen) > 0 {
		dir = resolve(dir, chosen[0])
	}
	for pairs := c.evaluateAll(r.attributes["env"]); len(pairs) >= 2; pairs = pairs[2:] {
		c.export(pairs[0], pairs[1], dir)
	}
	if interpreter := r.attributes["script"]; interpreter != nil || len(r.lines) > 0 && strings.HasPrefix(r.lines[0], "#!") {
		text := c.interpolate(strings.Join(r.lines, "\n"))
		if len(interpreter) > 0 && !isShell(c.evaluateAll(interpreter)) {
			c.opaque()
		} else {
			c.script(text, dir)
		}
		return
	}
	var command strings.Builder
	for i, line := range r.lines {
		if command.Len() > 0 {
			line = strings.TrimLeft(line, " \t")
		} else if strings.HasPrefix(line, "#") && c.module.enabled("ignore-comments") {
			continue
		} else {
			line = strings.TrimLeft(line, "@-")
		}
		line, continued := strings.CutSuffix(line, `\`)
		command.WriteString(c.interpolate(line))
		if !continued || i == len(r.lines)-1 {
			c.add(Body{Text: command.String(), Dir: dir})
			command.Reset()
		}
	}
}
