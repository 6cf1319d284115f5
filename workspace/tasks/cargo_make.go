package tasks

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// cargoMakeRun is cargo make in one crate. Its built-in tasks, which run cargo, have no bodies here.
type cargoMakeRun struct {
	*search
	dir   string
	tasks map[string]table
	env   table
}

// findCargoMake reads the crate's tasks and, as cargo make runs a task in each
// member of a workspace, the members' too.
func findCargoMake(s *search, file, dir, name string) bool {
	name = cmp.Or(name, "default")
	s.task.Name = name
	root := loadCargoMake(s, cmp.Or(file, filepath.Join(dir, "Makefile.toml")), dir)
	found := root.start(name)
	if root.tasks[name]["workspace"] != false {
		crate, _ := readTable(s, filepath.Join(dir, "Cargo.toml"))
		for _, pattern := range texts(subtable(crate, "workspace")["members"]) {
			for _, file := range s.glob(filepath.Join(dir, pattern, "Makefile.toml")) {
				found = loadCargoMake(s, file, filepath.Dir(file)).start(name) || found
			}
		}
	}
	return found
}

func loadCargoMake(s *search, file, dir string) *cargoMakeRun {
	r := &cargoMakeRun{search: s, dir: dir, tasks: map[string]table{}, env: table{}}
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
	for name, definition := range subtable(config, "tasks") {
		if r.tasks[name] == nil || asTable(definition)["clear"] == true {
			r.tasks[name] = table{}
		}
		maps.Copy(r.tasks[name], asTable(definition))
	}
}

// start adds a task with those that cargo make runs around it, and reports whether any is defined.
func (r *cargoMakeRun) start(name string) (found bool) {
	names := []string{name}
	if stem, isFlow := strings.CutSuffix(name, "-flow"); isFlow {
		names = []string{"pre-" + stem, stem, name, "post-" + stem}
	}
	for _, each := range slices.Concat([]string{"init"}, names, []string{"end"}) {
		if r.tasks[each] != nil {
			found = true
			r.run(each)
		}
	}
	if found {
		r.exportTable(r.env, r.dir)
		if r.tasks[name] == nil {
			r.opaque()
		}
	}
	return found
}

func (r *cargoMakeRun) run(name string) {
	r.once(r.dir+"\n"+name, name, func() {
		if r.tasks[name] == nil {
			r.opaque()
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
	maps.Copy(fields, r.tasks[name])
	return fields
}

func (r *cargoMakeRun) addCommands(fields table) {
	dir := resolve(r.dir, r.expand(textOf(fields["cwd"])))
	r.exportTable(fields["env"], dir)
	if command := textOf(fields["command"]); command != "" {
		words := append([]string{command}, texts(fields["args"])...)
		main := slices.Contains(words, "${@}")
		words = slices.DeleteFunc(words, func(word string) bool { return word == "${@}" })
		r.add(Body{Text: strings.Join(mapWords(mapWords(words, r.expand), quote), " "), Dir: dir, Main: main})
	}
	for _, key := range [...]string{"condition_script", "install_script", "script"} {
		script := fieldsOf(fields[key], "main")
		text := strings.Join(slices.Concat(texts(script["pre"]), texts(script["main"]), texts(script["post"])), "\n")
		if file := textOf(script["file"]); file != "" {
			text, _ = r.read(resolve(r.dir, r.expand(file)))
		}
		if runner := textOf(fields["script_runner"]); key == "script" && runner != "" && runner != "@shell" && !isShell([]string{runner}) {
			r.opaque()
		} else {
			r.script(strings.TrimLeft(text, "\n"), dir)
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
