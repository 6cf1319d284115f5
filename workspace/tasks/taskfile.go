package tasks

import (
	"cmp"
	"fmt"
	"os"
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
		root.addGlobalCommands()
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
		if fitsName(key, name) || slices.Contains(texts(subtable(tasks, key)["aliases"]), name) {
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
		if fits && !slices.Contains(texts(fields["excludes"]), inner) {
			if owner, task := t.include(namespace, fields).lookup(inner); owner != nil {
				return owner, task
			}
		}
	}
	return nil, ""
}

// source returns the path or address that an include names.
func (t *taskfile) source(include table) string {
	return t.render(textOf(include["taskfile"]), t.vars)
}

// isLocal reports whether an include's source is a known path.
func isLocal(source string) bool {
	return !strings.Contains(source, "://") && !strings.Contains(source, unknown)
}

// include reads the file that an entry of includes names.
func (t *taskfile) include(namespace string, fields table) *taskfile {
	inner, here := *t, filepath.Dir(t.file)
	source := t.source(fields)
	if !isLocal(source) {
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

// addGlobalCommands adds the commands that give the global variables of this file
// and of all that it includes. They run whichever task is asked for.
func (t *taskfile) addGlobalCommands() {
	t.once("globals\n"+t.file, t.task.Name, func() {
		t.addVariableCommands(t.config["env"], t.vars, t.dir)
		t.addVariableCommands(t.config["vars"], t.vars, t.dir)
		includes := subtable(t.config, "includes")
		for _, namespace := range sortedKeys(includes) {
			if fields := fieldsOf(includes[namespace], "taskfile"); isLocal(t.source(fields)) {
				t.include(namespace, fields).addGlobalCommands()
			} else {
				t.opaque()
			}
		}
	})
}

// addVariableCommands adds the command of each variable of the form {sh: COMMAND}.
func (t *taskfile) addVariableCommands(definitions any, vars table, dir string) {
	variables := asTable(definitions)
	for _, name := range sortedKeys(variables) {
		t.add(Body{Text: t.render(textOf(subtable(variables, name)["sh"]), vars), Dir: dir})
	}
}

// run adds a task of this file, with the variables that its caller gives it.
func (t *taskfile) run(name string, given table) {
	t.once(fmt.Sprint(t.namespace, name, given), t.namespace+name, func() {
		fields := fieldsOf(subtable(t.config, "tasks")[name], "cmds")
		vars := overlay(t.vars, t.overrides, given, fields["vars"])
		dir := resolve(t.dir, t.render(textOf(fields["dir"]), vars))
		for _, definitions := range [...]any{vars, given, fields["env"]} {
			t.addVariableCommands(definitions, vars, dir)
		}
		env := overlay(table{}, t.root.config["env"], t.config["env"], fields["env"])
		for _, key := range sortedKeys(env) {
			t.export(key, t.value(key, overlay(vars, env)), dir)
		}
		for _, item := range items(fields["deps"]) {
			dependency := fieldsOf(item, "task")
			for _, vars := range t.iterations(dependency["for"], vars) {
				t.call(dependency, vars)
			}
		}
		for _, item := range slices.Concat(items(fields["if"]), items(fields["preconditions"]), items(fields["status"])) {
			t.add(Body{Text: t.render(textOf(fieldsOf(item, "sh")["sh"]), vars), Dir: dir})
		}
		for _, item := range append(items(fields["cmds"]), items(fields["cmd"])...) {
			command := fieldsOf(item, "cmd")
			if command["defer"] != nil {
				command = fieldsOf(command["defer"], "cmd")
			}
			for _, vars := range t.iterations(command["for"], vars) {
				t.call(command, vars)
				t.add(Body{Text: t.render(textOf(command["if"]), vars), Dir: dir})
				t.add(Body{Text: t.render(textOf(command["cmd"]), vars), Dir: dir})
			}
		}
	})
}

// iterations returns the variables for each pass of a loop. Without a loop, or
// with one whose items are unknown, there is one pass with vars as they are.
func (t *taskfile) iterations(loop any, vars table) (passes []table) {
	fields := asTable(loop)
	list, _ := loop.([]any)
	if name := textOf(fields["var"]); name != "" {
		list = t.loopItems(name, textOf(fields["split"]), vars)
	}
	for _, item := range list {
		if t.spend(len(vars) * stepCost) {
			passes = append(passes, overlay(vars, table{cmp.Or(textOf(fields["as"]), "ITEM"): item}))
		}
	}
	if passes == nil {
		return []table{vars}
	}
	return passes
}

// loopItems returns the items of a variable: a list, or text that is divided at separator or else at blanks.
func (t *taskfile) loopItems(name, separator string, vars table) (list []any) {
	if list, ok := vars[name].([]any); ok {
		return list
	}
	value := t.value(name, vars)
	words := strings.Fields(value)
	if separator != "" {
		words = strings.Split(value, separator)
	}
	for _, word := range words {
		list = append(list, word)
	}
	return list
}

// call runs the task that a dependency or a command names, if it names one.
func (t *taskfile) call(fields, vars table) {
	name, from := t.render(textOf(fields["task"]), vars), t
	if name == "" {
		return
	}
	if rest, ok := strings.CutPrefix(name, ":"); ok {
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
		return
	}
	t.opaque()
	if strings.Contains(name, unknown) { // it may be any task whose name fits the rest
		for _, task := range sortedKeys(subtable(from.config, "tasks")) {
			if t.spend(len(task)) && fitsName(strings.ReplaceAll(name, unknown, "*"), task) {
				from.run(task, given)
			}
		}
	}
}
