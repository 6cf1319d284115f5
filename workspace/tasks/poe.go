package tasks

import (
	"cmp"
	"path/filepath"
	"strings"
)

// poeRun is one invocation of Poe the Poet.
type poeRun struct {
	*search
	root    string
	configs []table // the main one, then those that it includes
}

func findPoe(s *search, dir, name string) bool {
	r := poeRun{search: s}
	for dir := range upward(dir) {
		for _, file := range [...]string{"pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"} {
			r.load(filepath.Join(dir, file))
		}
		if len(r.configs) > 0 {
			r.root = dir
			break
		}
	}
	if r.definition(name) == nil {
		return false
	}
	for _, config := range r.configs {
		s.exportTable(config["env"], r.root)
	}
	r.run(name, "", true)
	return true
}

func (r *poeRun) load(file string) {
	r.once("file\n"+file, "", func() {
		config, _ := readTable(r.search, file)
		if section := subtable(config, "tool", "poe"); section != nil || filepath.Base(file) == "pyproject.toml" {
			config = section
		}
		if config == nil {
			return
		}
		r.configs = append(r.configs, config)
		if config["include_script"] != nil {
			r.opaque()
		}
		for _, item := range items(config["include"]) {
			r.load(resolve(filepath.Dir(file), textOf(fieldsOf(item, "path")["path"])))
		}
	})
}

func (r *poeRun) definition(name string) any {
	for _, config := range r.configs {
		if definition := subtable(config, "tasks")[name]; definition != nil {
			return definition
		}
		groups := subtable(config, "groups")
		for _, group := range sortedKeys(groups) {
			if definition := subtable(groups, group, "tasks")[name]; definition != nil {
				return definition
			}
		}
	}
	return nil
}

func (r *poeRun) setting(key, fallback string) string {
	return cmp.Or(textOf(r.configs[0][key]), fallback)
}

// run adds a named task, with the shell text args after its command.
func (r *poeRun) run(name, args string, main bool) {
	r.once(name+"\n"+args, name, func() {
		if r.definition(name) == nil {
			r.opaque()
		}
		r.define(r.definition(name), r.setting("default_task_type", "cmd"), r.root, args, main)
	})
}

// define adds a task or an item of one. A mere string is of the type stringType.
func (r *poeRun) define(definition any, stringType, dir, args string, main bool) {
	if _, isList := definition.([]any); isList {
		stringType = r.setting("default_array_task_type", "sequence")
	}
	fields := fieldsOf(definition, stringType)
	if cwd := textOf(fields["cwd"]); cwd != "" {
		dir = resolve(r.root, hideBetween(strings.ReplaceAll(cwd, "${POE_ROOT}", r.root), "${", "}"))
	}
	r.exportTable(fields["env"], dir)
	references, uses := texts(fields["deps"]), subtable(fields, "uses")
	for _, key := range sortedKeys(uses) {
		references = append(references, textOf(uses[key]))
	}
	for _, reference := range references {
		name, args := cutWord(reference)
		r.run(name, args, false)
	}
	if name, own := cutWord(textOf(fields["ref"])); name != "" {
		r.run(name, strings.TrimSpace(own+" "+args), main)
	}
	if line := textOf(fields["cmd"]); line != "" {
		r.add(Body{Text: poeLine(line) + " " + args, Dir: dir, Main: main})
	}
	if interpreter := texts(fields["interpreter"]); len(interpreter) > 0 && interpreter[0] != "posix" && !isShell(interpreter[:1]) {
		r.opaque()
	} else {
		r.add(Body{Text: textOf(fields["shell"]), Dir: dir})
	}
	if code := cmp.Or(textOf(fields["script"]), textOf(fields["expr"])); code != "" {
		r.addCall(code, dir)
	}
	itemType := cmp.Or(textOf(fields["default_item_type"]), r.setting("default_array_item_task_type", "ref"))
	for _, key := range [...]string{"sequence", "parallel", "control", "switch"} {
		if key == "control" {
			itemType = "cmd"
		}
		for _, item := range items(fields[key]) {
			r.define(item, itemType, dir, "", false)
		}
	}
}

// poeLine makes one line of a command that poe reads across lines and comments.
func poeLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "#") {
			if before, comment, ok := strings.Cut(line, " # "); ok && !strings.ContainsAny(before+comment, `'"`) {
				line = before
			}
			lines = append(lines, strings.TrimSuffix(line, `\`))
		}
	}
	return strings.Join(lines, " ")
}
