package tasks

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatepost/workspace/display"
)

// cargoMakeRun is cargo make in one crate. Its built-in tasks, which run cargo, have no bodies here.
type cargoMakeRun struct {
	*search
	dir    string
	tasks  map[string]table
	env    table
	config table // the config sections
	// setup holds the scripts that run while the files are loaded.
	setup []any
}

// findCargoMake reads the crate's tasks and, as cargo make runs a task in each
// member of a workspace, the members' too.
func findCargoMake(s *search, file, dir, name string) bool {
	name = cmp.Or(name, "default")
	s.task.Name = name
	rootFile := cmp.Or(file, filepath.Join(dir, "Makefile.toml"))
	root := loadCargoMake(s, rootFile, dir)
	found := root.start(name)
	if root.tasks[name]["workspace"] != false {
		crate, _ := readTable(s, filepath.Join(dir, "Cargo.toml"))
		for _, pattern := range texts(subtable(crate, "workspace")["members"]) {
			for _, file := range s.glob(filepath.Join(dir, pattern, "Makefile.toml")) {
				member := newCargoMake(s, filepath.Dir(file))
				if extends := root.env["CARGO_MAKE_EXTEND_WORKSPACE_MAKEFILE"]; extends == true || extends == "true" {
					member.load(rootFile)
				}
				member.load(file)
				found = member.start(name) || found
			}
		}
	}
	return found
}

func newCargoMake(s *search, dir string) *cargoMakeRun {
	return &cargoMakeRun{search: s, dir: dir, tasks: map[string]table{}, env: table{}, config: table{}}
}

func loadCargoMake(s *search, file, dir string) *cargoMakeRun {
	r := newCargoMake(s, dir)
	r.load(file)
	return r
}

// load lays a file over those that it extends.
func (r *cargoMakeRun) load(file string) {
	if !r.enter(0) {
		return
	}
	defer r.leave()
	config, _ := readTable(r.search, file)
	for _, item := range items(config["extend"]) {
		r.load(resolve(filepath.Dir(file), textOf(fieldsOf(item, "path")["path"])))
	}
	maps.Copy(r.env, subtable(config, "env"))
	maps.Copy(r.config, subtable(config, "config"))
	r.setup = append(r.setup, subtable(config, "config")["load_script"])
	r.setup = append(r.setup, items(config["env_scripts"])...)
	for name, definition := range subtable(config, "tasks") {
		if r.tasks[name] == nil || asTable(definition)["clear"] == true {
			r.tasks[name] = table{}
		}
		extendTask(r.tasks[name], asTable(definition))
	}
}

// start adds a task with those that cargo make runs around it, and reports whether any is defined.
func (r *cargoMakeRun) start(name string) (found bool) {
	before := []string{textOf(r.config["legacy_migration_task"]), cmp.Or(textOf(r.config["init_task"]), "init")}
	after := []string{cmp.Or(textOf(r.config["end_task"]), "end"), textOf(r.config["on_error_task"])}
	for _, each := range slices.Concat(before, flowParts(name), after) {
		if r.tasks[each] != nil {
			found = true
			r.run(each)
		}
	}
	if found {
		for _, script := range r.setup {
			r.addScript(script, r.dir)
		}
		r.addEnv(r.env, r.dir)
		if r.tasks[name] == nil {
			r.opaque()
		}
	}
	return found
}

// flowParts returns the tasks that a built-in task NAME-flow runs. For any other task it is only its name.
func flowParts(name string) []string {
	if stem, isFlow := strings.CutSuffix(name, "-flow"); isFlow {
		return []string{"pre-" + stem, stem, name, "post-" + stem}
	}
	return []string{name}
}

// extendTask lays a task's fields over those of base. The sections of their scripts are merged one by one.
func extendTask(base, fields table) {
	inherited, own := asTable(base["script"]), asTable(fields["script"])
	maps.Copy(base, fields)
	if inherited != nil && own != nil && inherited["file"] == nil && own["file"] == nil {
		base["script"] = overlay(inherited, own)
	}
}

func (r *cargoMakeRun) run(name string) {
	r.once(r.dir+"\n"+name, name, func() {
		if r.tasks[name] == nil {
			r.opaque()
			for _, part := range flowParts(name) {
				if r.tasks[part] != nil {
					r.run(part)
				}
			}
		}
		fields, platform := r.fields(name), cmp.Or(map[string]string{"darwin": "mac"}[runtime.GOOS], runtime.GOOS)
		maps.Copy(fields, subtable(fields, platform))
		if fields["disabled"] == true {
			return
		}
		if alias := cmp.Or(textOf(fields[platform+"_alias"]), textOf(fields["alias"])); alias != "" {
			r.run(alias)
			return
		}
		for _, item := range append(items(fields["dependencies"]), items(fields["run_task"])...) {
			reference := fieldsOf(item, "name")
			other := r
			if path := textOf(reference["path"]); strings.HasSuffix(path, ".toml") {
				other = loadCargoMake(r.search, resolve(r.dir, path), filepath.Dir(resolve(r.dir, path)))
			} else if path != "" {
				other = loadCargoMake(r.search, resolve(r.dir, path+"/Makefile.toml"), resolve(r.dir, path))
			}
			for _, task := range append(texts(reference["name"]), texts(reference["cleanup_task"])...) {
				other.run(task)
			}
		}
		r.addCommands(fields)
	})
}

// fields returns a copy of a task's definition, laid over the tasks that it extends.
func (r *cargoMakeRun) fields(name string) table {
	fields := table{}
	if base := textOf(r.tasks[name]["extend"]); base != "" && r.enter(0) {
		fields = r.fields(base)
		r.leave()
	}
	extendTask(fields, r.tasks[name])
	return fields
}

func (r *cargoMakeRun) addCommands(fields table) {
	dir := resolve(r.dir, r.expand(textOf(fields["cwd"])))
	r.addEnv(subtable(fields, "env"), dir)
	if command := textOf(fields["command"]); command != "" {
		words := append([]string{command}, texts(fields["args"])...)
		main := slices.Contains(words, "${@}")
		words = slices.DeleteFunc(words, func(word string) bool { return word == "${@}" })
		r.add(Body{Text: strings.Join(mapWords(mapWords(words, r.expand), display.ShellQuote), " "), Dir: dir, Main: main})
	}
	for _, key := range [...]string{"condition_script", "install_script", "script"} {
		if runner := textOf(fields["script_runner"]); key == "script" && runner != "" && runner != "@shell" && !isShell([]string{runner}) {
			r.opaque()
		} else {
			r.addScript(fields[key], dir)
		}
	}
}

// addScript adds a script that is given as text, as lines, in sections or as a file.
func (r *cargoMakeRun) addScript(definition any, dir string) {
	script := fieldsOf(definition, "main")
	text := strings.Join(slices.Concat(texts(script["pre"]), texts(script["main"]), texts(script["post"])), "\n")
	if file := textOf(script["file"]); file != "" {
		text, _ = r.read(resolve(r.dir, r.expand(file)))
	}
	r.script(strings.TrimLeft(text, "\n"), dir)
}

// addEnv adds an env table, with the scripts that give its values, in every profile.
func (r *cargoMakeRun) addEnv(env table, dir string) {
	r.exportTable(env, dir)
	for _, name := range sortedKeys(env) {
		value := subtable(env, name)
		r.addScript(value["script"], dir)
		for _, inProfile := range sortedKeys(value) {
			r.addScript(subtable(value, inProfile)["script"], dir)
		}
	}
}

// expand fills in each ${NAME} that the file's env table gives as plain text.
func (r *cargoMakeRun) expand(text string) string {
	for _, name := range sortedKeys(r.env) {
		if value, ok := r.env[name].(string); ok && r.spend(len(text)+strings.Count(text, "${"+name+"}")*len(value)) {
			text = strings.ReplaceAll(text, "${"+name+"}", value)
		}
	}
	return hideBetween(strings.ReplaceAll(text, "${CARGO_MAKE_WORKING_DIRECTORY}", r.dir), "${", "}")
}
