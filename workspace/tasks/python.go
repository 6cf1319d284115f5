package tasks

import (
	"cmp"
	"path/filepath"
	"strings"
)

// addCall adds a call of the Python function "module:function", as a command that names it.
func (s *search) addCall(function, dir string) {
	s.add(Body{Text: "python -c " + quote(function), Dir: dir})
}

// placeArgs puts the shell text args where a command has {args} or {args:DEFAULT}.
// Without such a placeholder it appends them, if appends is set.
func placeArgs(text, args string, appends bool) string {
	pieces := strings.Split(text, "{args")
	if len(pieces) == 1 && appends {
		return text + " " + args
	} else if len(pieces)*len(args) > maxFile {
		return unknown
	}
	for i := 1; i < len(pieces); i++ {
		fallback, after, _ := strings.Cut(pieces[i], "}")
		pieces[i] = cmp.Or(args, strings.TrimPrefix(fallback, ":")) + after
	}
	return strings.Join(pieces, "")
}

// findPDM reads the scripts of the tool "pdm" or "rye", which have one format.
func findPDM(s *search, tool, dir, name string, args []string) bool {
	config, file := nearestTable(s, dir, "pyproject.toml")
	scripts, root := subtable(config, "tool", tool, "scripts"), filepath.Dir(file)
	if scripts[name] == nil {
		return false
	}
	s.exportTable(subtable(scripts, "_")["env"], root)
	var add func(name, args string)
	add = func(name, args string) {
		s.once(name+"\n"+args, name, func() {
			for _, key := range [...]string{"pre_" + name, name, "post_" + name} {
				fields, own := fieldsOf(scripts[key], "cmd"), ""
				if key == name {
					own = args
				}
				dir := resolve(root, textOf(fields["working_dir"]))
				s.exportTable(fields["env"], dir)
				if line := cmp.Or(commandLine(fields["cmd"]), textOf(fields["shell"])); line != "" {
					s.add(Body{Text: placeArgs(strings.ReplaceAll(line, "{pdm}", "pdm"), own, true), Dir: dir})
				}
				if function := textOf(fields["call"]); function != "" {
					s.addCall(function, dir)
				}
				for _, item := range append(items(fields["composite"]), items(fields["chain"])...) {
					line := placeArgs(commandLine(item), own, true)
					if first, rest := cutWord(line); scripts[strings.Trim(first, "'")] != nil {
						add(strings.Trim(first, "'"), rest)
					} else {
						s.add(Body{Text: line, Dir: dir})
					}
				}
			}
		})
	}
	for _, hook := range [...]string{"pre_run", "pre_script", "post_script", "post_run"} {
		if scripts[hook] != nil {
			add(hook, "")
		}
	}
	add(name, strings.Join(mapWords(args, quote), " "))
	return true
}

// findHatch reads "SCRIPT" or "ENVIRONMENT:SCRIPT".
func findHatch(s *search, dir, name string, args []string) bool {
	config, file := nearestTable(s, dir, "hatch.toml", "pyproject.toml")
	if filepath.Base(file) == "pyproject.toml" {
		config = subtable(config, "tool", "hatch")
	}
	envName, script, named := strings.Cut(name, ":")
	if !named {
		envName, script = "default", name
	}
	envName, _, _ = strings.Cut(envName, ".") // one of a matrix
	env, root := subtable(config, "envs", envName), filepath.Dir(file)
	template := subtable(config, "envs", cmp.Or(textOf(env["template"]), "default"))
	lines := func(script string) []string {
		if own := subtable(env, "scripts")[script]; own != nil {
			return texts(own)
		}
		return texts(subtable(template, "scripts")[script])
	}
	if lines(script) == nil {
		return false
	}
	s.exportTable(template["env-vars"], root)
	s.exportTable(env["env-vars"], root)
	var add func(step, script, args string)
	add = func(step, script, args string) {
		s.once(script+"\n"+args, step, func() {
			for _, line := range lines(script) {
				line = placeArgs(strings.TrimPrefix(line, "- "), args, false)
				if first, rest := cutWord(line); first != script && lines(first) != nil {
					add(first, first, rest)
				} else {
					s.add(Body{Text: strings.ReplaceAll(line, "{root}", root), Dir: root})
				}
			}
		})
	}
	add(name, script, strings.Join(mapWords(args, quote), " "))
	return true
}

func findPipenv(s *search, dir, name string) bool {
	config, _ := nearestTable(s, dir, "Pipfile")
	script := subtable(config, "scripts")[name]
	if function := textOf(asTable(script)["call"]); function != "" {
		s.addCall(function, dir)
	} else {
		s.add(Body{Text: textOf(script), Dir: dir, Main: true})
	}
	return script != nil
}

// findPixi adds every definition of a task, whichever feature or platform has it.
func findPixi(s *search, dir, name string) bool {
	config, file := nearestTable(s, dir, "pixi.toml", "pyproject.toml")
	if filepath.Base(file) == "pyproject.toml" {
		config = subtable(config, "tool", "pixi")
	}
	sections := []table{config}
	for i := 0; i < len(sections); i++ {
		for _, group := range [...]table{subtable(sections[i], "feature"), subtable(sections[i], "target")} {
			for _, key := range sortedKeys(group) {
				sections = append(sections, subtable(group, key))
			}
		}
	}
	found := false
	var add func(name string, main bool)
	add = func(name string, main bool) {
		s.once(name, name, func() {
			for _, section := range sections {
				definition := subtable(section, "tasks")[name]
				found = found || definition != nil
				fields := fieldsOf(definition, "cmd")
				if list, ok := definition.([]any); ok {
					fields = table{"depends-on": list}
				}
				for _, item := range append(items(fields["depends-on"]), items(fields["depends_on"])...) {
					add(textOf(fieldsOf(item, "task")["task"]), false)
				}
				dir := resolve(filepath.Dir(file), textOf(fields["cwd"]))
				s.exportTable(fields["env"], dir)
				s.add(Body{Text: hideBetween(strings.Join(texts(fields["cmd"]), " "), "{{", "}}"), Dir: dir, Main: main})
			}
		})
	}
	add(name, true)
	return found
}

// findTaskipy reads the tasks of taskipy, whose program is also called task.
func findTaskipy(s *search, dir, name string) bool {
	config, file := nearestTable(s, dir, "pyproject.toml")
	tasks := subtable(config, "tool", "taskipy", "tasks")
	if tasks[name] == nil {
		return false
	}
	for _, key := range [...]string{"pre_" + name, name, "post_" + name} {
		fields := fieldsOf(tasks[key], "cmd")
		s.add(Body{Text: textOf(fields["cmd"]), Dir: resolve(filepath.Dir(file), textOf(fields["cwd"]))})
	}
	return true
}
