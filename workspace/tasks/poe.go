package tasks

import (
	"cmp"
	"path/filepath"
	"strings"

	"gatepost/workspace/display"
)

// poeRun is one invocation of Poe the Poet.
type poeRun struct {
	*search
	root    string
	configs []poeConfig // the main one, then those that it includes
	partial bool        // the path of some include is unknown
}

type poeConfig struct {
	fields table
	dir    string // where its tasks run
}

func findPoe(s *search, dir, name string) bool {
	r := poeRun{search: s}
	for dir := range upward(dir) {
		r.root = dir
		for _, file := range [...]string{"pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"} {
			r.load(filepath.Join(dir, file), dir)
		}
		if len(r.configs) > 0 {
			break
		}
	}
	if definition, _ := r.definition(name); definition == nil {
		return false
	}
	for _, config := range r.configs {
		s.exportTable(config.fields["env"], r.root)
	}
	r.run(name, "", true)
	return true
}

// load adds a file, whose tasks run in dir, and those that it includes.
func (r *poeRun) load(file, dir string) {
	r.once("file\n"+file, "", func() {
		config, _ := readTable(r.search, file)
		if section := subtable(config, "tool", "poe"); section != nil || filepath.Base(file) == "pyproject.toml" {
			config = section
		}
		if config == nil {
			return
		}
		r.configs = append(r.configs, poeConfig{config, dir})
		if config["include_script"] != nil {
			r.opaque()
		}
		for _, item := range items(config["include"]) {
			include, here, includedDir := fieldsOf(item, "path"), filepath.Dir(file), dir
			if cwd := textOf(include["cwd"]); cwd != "" {
				includedDir = r.path(here, cwd)
			}
			if path := r.path(here, textOf(include["path"])); strings.Contains(path, unknown) {
				r.partial = true
			} else {
				r.load(path, includedDir)
			}
		}
	})
}

// path resolves a path from dir, with Poe's own variables. Any other is unknown.
func (r *poeRun) path(dir, path string) string {
	if strings.Contains(path, "${POE_GIT_") {
		for parent := range upward(r.root) {
			if exists(filepath.Join(parent, ".git")) {
				path = strings.NewReplacer("${POE_GIT_DIR}", parent, "${POE_GIT_ROOT}", parent).Replace(path)
				break
			}
		}
	}
	path = strings.NewReplacer("${POE_ROOT}", r.root, "${POE_CONF_DIR}", dir).Replace(path)
	return resolve(dir, hideBetween(path, "${", "}"))
}

// definition returns a task, or nil, and the directory in which it runs.
func (r *poeRun) definition(name string) (definition any, dir string) {
	for _, config := range r.configs {
		if definition := subtable(config.fields, "tasks")[name]; definition != nil {
			return definition, config.dir
		}
		groups := subtable(config.fields, "groups")
		for _, group := range sortedKeys(groups) {
			if definition := subtable(groups, group, "tasks")[name]; definition != nil {
				return definition, config.dir
			}
		}
	}
	if r.partial {
		r.fail()
	}
	return nil, r.root
}

func (r *poeRun) setting(key, fallback string) string {
	return cmp.Or(textOf(r.configs[0].fields[key]), fallback)
}

// run adds a named task, with the shell text args after its command.
func (r *poeRun) run(name, args string, main bool) {
	r.once(name+"\n"+args, name, func() {
		definition, dir := r.definition(name)
		if definition == nil {
			r.opaque()
		}
		r.define(definition, r.setting("default_task_type", "cmd"), dir, dir, args, main)
	})
}

// define adds a task or an item of one. A mere string is of the type stringType.
// It runs in dir, unless it names a directory, which starts at base.
func (r *poeRun) define(definition any, stringType, base, dir, args string, main bool) {
	if _, isList := definition.([]any); isList {
		stringType = r.setting("default_array_task_type", "sequence")
	}
	fields := fieldsOf(definition, stringType)
	if cwd := textOf(fields["cwd"]); cwd != "" {
		dir = r.path(base, cwd)
	}
	if output := textOf(fields["capture_stdout"]); output != "" {
		r.add(Body{Text: "echo > " + display.ShellQuote(r.path(base, output)), Dir: dir})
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
			r.define(item, itemType, base, dir, "", false)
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
