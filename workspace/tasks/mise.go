package tasks

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// miseRun is one invocation of mise run.
type miseRun struct {
	*search
	invoked string
	roots   []*miseRoot // the nearest first
	done    map[*miseTask]bool
}

func findMise(s *search, file, dir, name string) bool {
	r := miseRun{search: s, invoked: dir, done: map[*miseTask]bool{}}
	if file != "" {
		r.roots = []*miseRoot{loadMiseRoot(s, filepath.Dir(file), []string{file})}
	} else {
		for dir := range upward(dir) {
			r.roots = append(r.roots, loadMiseRoot(s, dir, miseConfigs(s, dir)))
		}
	}
	s.task.Name = cmp.Or(name, "default")
	tasks := r.find(s.task.Name)
	if len(tasks) == 0 {
		return false
	}
	if !strings.ContainsAny(name, "*?") {
		s.task.Name = tasks[0].name
	}
	for _, root := range r.roots {
		for _, config := range root.configs {
			r.environment(config["env"], root)
			settings := subtable(config, "settings")
			if config["hooks"] != nil || settings["unix_default_inline_shell_args"] != nil || settings["unix_default_file_shell_args"] != nil {
				s.opaque()
			}
			for _, key := range sortedKeys(subtable(config, "vars")) {
				r.render("{{vars."+key+"}}", root) // for the commands that it may run
			}
		}
	}
	for _, task := range tasks {
		r.run(task, true)
	}
	return true
}

// find returns what a name, alias or wildcard stands for. For a name that is
// every definition in the nearest directory that has one.
func (r *miseRun) find(name string) (found []*miseTask) {
	if strings.ContainsAny(name, "{"+unknown) {
		r.fail()
	}
	wild := strings.ContainsAny(name, "*?")
	for _, matches := range [...]func(*miseTask) bool{
		func(t *miseTask) bool {
			ok, _ := path.Match(name, t.name)
			return ok || t.script != "" && name == t.name+filepath.Ext(t.script)
		},
		func(t *miseTask) bool {
			return slices.Contains(append(texts(t.load(r.search)["alias"]), texts(t.fields["aliases"])...), name)
		},
	} {
		for _, root := range r.roots {
			for _, task := range root.tasks {
				if r.spend(len(name)) && matches(task) {
					found = append(found, task)
				}
			}
			if len(found) > 0 && !wild {
				return found
			}
		}
	}
	return found
}

// run adds a task with its dependencies. main says that it gets the arguments.
func (r *miseRun) run(t *miseTask, main bool) {
	if r.done[t] || !r.enter(0) {
		return
	}
	defer r.leave()
	defer r.inStep(t.name, false)()
	r.done[t] = true
	fields, root := t.load(r.search), t.root
	setting := func(key string) string {
		values := texts(fields[key])
		for _, config := range root.configs {
			values = append(values, texts(subtable(config, "task_config")[key])...)
		}
		return r.render(cmp.Or(values...), root)
	}
	dir, shell := resolve(root.dir, setting("dir")), strings.Fields(setting("shell"))
	isText := len(shell) == 0 || isShell(shell)
	if !isText || fields["extends"] != nil || fields["vars"] != nil || slices.ContainsFunc(append([]table{fields}, root.configs...), installsCode) {
		r.opaque()
	}
	for _, dependency := range items(fields["depends"]) {
		r.refer(dependency, root)
	}
	r.environment(fields["env"], root)
	steps := items(fields["run"])
	for i, step := range steps {
		if text, ok := step.(string); !ok {
			r.refer(step, root)
		} else {
			text = r.render(text, root)
			if isText && strings.HasPrefix(text, "#!") {
				r.script(text, dir)
			} else if isText {
				r.add(Body{Text: text, Dir: dir, Main: main && i == len(steps)-1})
			}
		}
	}
	for _, file := range append(texts(fields["file"]), t.script) {
		if file == "" || !isText {
			continue
		}
		if text, ok := r.read(resolve(root.dir, r.render(file, root))); ok {
			r.script(text, dir)
		} else {
			r.opaque()
		}
	}
	for _, dependency := range items(fields["depends_post"]) {
		r.refer(dependency, root)
	}
}

// installsCode reports whether config names tools or plugins from a source of
// its own choosing, which mise would install before a task.
func installsCode(config table) bool {
	for name, version := range subtable(config, "tools") {
		if _, hasOptions := version.(table); hasOptions || strings.Contains(name, ":") {
			return true
		}
	}
	return config["plugins"] != nil
}

// refer runs the tasks that a dependency or a step names.
func (r *miseRun) refer(reference any, root *miseRoot) {
	names := texts(reference)
	if t, ok := reference.(table); ok {
		names = append(texts(t["task"]), texts(t["tasks"])...)
		r.environment(t["env"], root)
		if t["args"] != nil {
			r.opaque()
		}
	}
	if _, isList := reference.([]any); isList || len(names) == 0 {
		r.opaque()
	}
	for _, text := range names {
		name, args := cutWord(r.render(text, root))
		tasks := r.find(name)
		if len(tasks) == 0 || args != "" {
			r.opaque()
		}
		for _, task := range tasks {
			r.run(task, false)
		}
	}
}

func (r *miseRun) environment(value any, root *miseRoot) {
	for _, item := range items(value) {
		env, _ := item.(table)
		for _, name := range sortedKeys(env) {
			if _, special := env[name].(table); special { // _.path, _.source, _.file and so on
				r.opaque()
			} else {
				r.export(name, r.render(fmt.Sprint(env[name]), root), root.dir)
			}
		}
	}
}

// render fills in the simple uses of mise's template language.
func (r *miseRun) render(text string, root *miseRoot) string {
	if !r.enter(len(text)) {
		return unknown
	}
	defer r.leave()
	if strings.Contains(text, "{%") || strings.Contains(strings.ReplaceAll(text, "${#", ""), "{#") {
		r.opaque()
	}
	var out strings.Builder
	for r.spend(0) {
		before, after, ok := strings.Cut(text, "{{")
		out.WriteString(before)
		if !ok {
			return out.String()
		}
		var expression string
		expression, text, _ = strings.Cut(after, "}}")
		out.WriteString(r.templateValue(strings.Trim(expression, " -"), root))
	}
	return unknown
}

func (r *miseRun) templateValue(expression string, root *miseRoot) string {
	switch expression {
	case "config_root":
		return root.dir
	case "cwd":
		return r.invoked
	}
	if name, ok := strings.CutPrefix(expression, "vars."); ok {
		for _, other := range r.roots {
			for _, config := range other.configs {
				if value, ok := subtable(config, "vars")[name].(string); ok {
					return r.render(value, other)
				}
			}
		}
	}
	if _, call, ok := strings.Cut(expression, "exec("); ok {
		p := justParser{search: r.search, rest: call}
		if p.take("command") && p.take("=") && p.atString() {
			r.output(p.text(), root.dir)
		}
		return r.opaque()
	}
	if strings.Contains(expression, "read_file") {
		r.opaque()
	}
	return unknown
}
