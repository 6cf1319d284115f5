package tasks

import (
	"path/filepath"
	"strings"
)

// pixiRun is one invocation of pixi run.
type pixiRun struct {
	*search
	root     string
	sections []table // the manifest, and each of its features and platforms
}

// findPixi adds every definition of a task, whichever feature or platform has it.
func findPixi(s *search, dir, name string) bool {
	config, file := nearestTable(s, dir, "pixi.toml", "pyproject.toml")
	if filepath.Base(file) == "pyproject.toml" {
		config = subtable(config, "tool", "pixi")
	}
	r := pixiRun{search: s, root: filepath.Dir(file), sections: []table{config}}
	found := false
	for i := 0; i < len(r.sections); i++ {
		section := r.sections[i]
		found = found || subtable(section, "tasks")[name] != nil
		for _, group := range [...]table{subtable(section, "feature"), subtable(section, "target")} {
			for _, key := range sortedKeys(group) {
				r.sections = append(r.sections, subtable(group, key))
			}
		}
	}
	if found {
		r.activate()
		r.run(name, true)
	}
	return found
}

// activate adds what Pixi runs to enter an environment, before any task.
func (r *pixiRun) activate() {
	for _, section := range r.sections {
		activation := subtable(section, "activation")
		r.addSubstitutions(subtable(activation, "env"), r.root)
		for _, script := range texts(activation["scripts"]) {
			if extension := filepath.Ext(script); extension != ".bat" && extension != ".ps1" {
				text, _ := r.read(resolve(r.root, script))
				r.add(Body{Text: text, Dir: r.root})
			}
		}
	}
}

// addSubstitutions adds the commands in the values of variables, which a shell expands.
func (r *pixiRun) addSubstitutions(env table, dir string) {
	for _, name := range sortedKeys(env) {
		if value := textOf(env[name]); strings.Contains(value, "$(") || strings.Contains(value, "`") {
			r.add(Body{Text: `echo "` + value + `"`, Dir: dir})
		}
	}
}

func (r *pixiRun) run(name string, main bool) {
	r.once(name, name, func() {
		for _, section := range r.sections {
			definition := subtable(section, "tasks")[name]
			fields := fieldsOf(definition, "cmd")
			if list, ok := definition.([]any); ok {
				fields = table{"depends-on": list}
			}
			for _, item := range append(items(fields["depends-on"]), items(fields["depends_on"])...) {
				r.run(textOf(fieldsOf(item, "task")["task"]), false)
			}
			dir := resolve(r.root, textOf(fields["cwd"]))
			r.exportTable(fields["env"], dir)
			r.addSubstitutions(subtable(fields, "env"), dir)
			r.add(Body{Text: hideBetween(strings.Join(texts(fields["cmd"]), " "), "{{", "}}"), Dir: dir, Main: main})
		}
	})
}
