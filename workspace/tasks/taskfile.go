package tasks

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// taskfile is a file of go-task, as the root or as one include.
type taskfile struct {
	*search
	root      *taskfile
	file      string
	dir       string // where its commands run
	namespace string // empty, or what precedes its tasks' names, with the colon
	config    table
	vars      table // its own, over those of the files that include it
	overrides table // from the command line
}

func taskfileNames() []string {
	return strings.Fields("Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml")
}

// findTaskfile takes the command line's variables as NAME=VALUE, with what follows -- as CLI_ARGS.
func findTaskfile(s *search, file, dir, name string, variables []string) bool {
	root := &taskfile{search: s, overrides: table{}}
	if file != "" {
		root.config, root.file = readTaskfile(s, file)
	} else {
		root.config, root.file = nearestTable(s, dir, taskfileNames()...)
	}
	if root.file == "" {
		return findTaskipy(s, dir, name)
	}
	root.root, root.dir = root, filepath.Dir(root.file)
	root.vars = overlay(table{"CLI_ARGS": "", "ROOT_DIR": root.dir, "USER_WORKING_DIR": dir}, root.config["env"], root.config["vars"])
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		root.overrides[name] = value
	}
	s.task.Name = cmp.Or(name, "default")
	owner, task := root.lookup(s.task.Name)
	if owner == nil {
		return false
	}
	s.task.Name = owner.namespace + task
	s.explore(func() {
		clear(s.started)
		owner.run(task, nil)
	})
	return true
}

// readTaskfile reads a file, or the Taskfile of a directory. file is empty if there is none.
func readTaskfile(s *search, path string) (config table, file string) {
	candidates := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		candidates = mapWords(taskfileNames(), func(name string) string { return filepath.Join(path, name) })
	}
	for _, file := range candidates {
		if config, ok := readTable(s, file); ok {
			return config, file
		}
	}
	return nil, ""
}

// lookup follows aliases, wildcards and includes to the file that defines a task,
// and its name there. owner is nil if there is none.
func (t *taskfile) lookup(name string) (owner *taskfile, task string) {
	tasks := subtable(t.config, "tasks")
	if _, ok := tasks[name]; ok {
		return t, name
	}
	for _, key := range sortedKeys(tasks) {
		if fits, _ := path.Match(key, name); fits || slices.Contains(texts(subtable(tasks, key)["aliases"]), name) {
			return t, key
		}
	}
	if !t.enter(len(name)) {
		return nil, ""
	}
	defer t.leave()
	includes := subtable(t.config, "includes")
	for _, namespace := range sortedKeys(includes) {
		fields := fieldsOf(includes[namespace], "taskfile")
		inner, fits := name, fields["flatten"] == true
		for _, prefix := range append(texts(fields["aliases"]), namespace) {
			if rest, ok := strings.CutPrefix(name+":", prefix+":"); ok && !fits {
				inner, fits = cmp.Or(strings.TrimSuffix(rest, ":"), "default"), true
			}
		}
		if fits {
			if owner, task := t.include(namespace, fields).lookup(inner); owner != nil {
				return owner, task
			}
		}
	}
	return nil, ""
}

func (t *taskfile) include(namespace string, fields table) *taskfile {
	inner, here := *t, filepath.Dir(t.file)
	source := t.render(textOf(fields["taskfile"]), t.vars)
	if strings.Contains(source, "://") || strings.Contains(source, unknown) {
		t.fail()
	}
	inner.config, inner.file = readTaskfile(t.search, resolve(here, source))
	inner.vars = overlay(t.vars, inner.config["env"], inner.config["vars"], fields["vars"])
	if dir := t.render(textOf(fields["dir"]), t.vars); dir != "" {
		inner.dir = resolve(here, dir)
	}
	if fields["flatten"] != true {
		inner.namespace += namespace + ":"
	}
	return &inner
}

// run adds a task of this file, with the variables that its caller gives it.
func (t *taskfile) run(name string, given table) {
	t.once(fmt.Sprint(t.namespace, name, given), t.namespace+name, func() {
		fields := fieldsOf(subtable(t.config, "tasks")[name], "cmds")
		vars := overlay(t.vars, t.overrides, given, fields["vars"])
		dir := resolve(t.dir, t.render(textOf(fields["dir"]), vars))
		for _, key := range sortedKeys(vars) {
			t.add(Body{Text: t.render(textOf(subtable(vars, key)["sh"]), vars), Dir: dir})
		}
		env := overlay(table{}, t.root.config["env"], t.config["env"], fields["env"])
		for _, key := range sortedKeys(env) {
			t.export(key, t.value(key, overlay(vars, env)), dir)
		}
		for _, item := range items(fields["deps"]) {
			t.call(fieldsOf(item, "task"), vars)
		}
		for _, item := range slices.Concat(items(fields["if"]), items(fields["preconditions"]), items(fields["status"])) {
			t.add(Body{Text: t.render(textOf(fieldsOf(item, "sh")["sh"]), vars), Dir: dir})
		}
		for _, item := range append(items(fields["cmds"]), items(fields["cmd"])...) {
			command := fieldsOf(item, "cmd")
			if command["defer"] != nil {
				command = fieldsOf(command["defer"], "cmd")
			}
			t.call(command, vars)
			t.add(Body{Text: t.render(textOf(command["if"]), vars), Dir: dir})
			t.add(Body{Text: t.render(textOf(command["cmd"]), vars), Dir: dir})
		}
	})
}

// call runs the task that a dependency or a command names, if it names one.
func (t *taskfile) call(fields, vars table) {
	name, from := t.render(textOf(fields["task"]), vars), t
	if name == "" {
		return
	} else if rest, ok := strings.CutPrefix(name, ":"); ok {
		name, from = rest, t.root
	}
	given := overlay(table{}, fields["vars"])
	for key, value := range given {
		if text, ok := value.(string); ok {
			given[key] = t.render(text, vars)
		}
	}
	if owner, task := from.lookup(name); owner != nil {
		owner.run(task, given)
	} else {
		t.opaque()
	}
}
