package tasks

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// findDeno looks in each directory from dir up, since a member of a workspace
// also has the root's tasks, and then among the scripts of package.json.
func findDeno(s *search, file, dir, name string) (found bool) {
	if file != "" {
		return addDenoTasks(s, file, name, true)
	}
	for dir := range upward(dir) {
		if addDenoFolder(s, dir, name) {
			found = true
			if !strings.Contains(name, "*") {
				break
			}
		}
	}
	return found
}

// addDenoFolder adds the tasks and scripts in dir that fit a pattern. A task hides a script of its name.
func addDenoFolder(s *search, dir, pattern string) bool {
	found := addDenoTasks(s, filepath.Join(dir, "deno.json"), pattern, true) || addDenoTasks(s, filepath.Join(dir, "deno.jsonc"), pattern, true)
	if found && !strings.Contains(pattern, "*") {
		return true
	}
	file := filepath.Join(dir, "package.json")
	m, _ := readManifest(s, file)
	for _, name := range slices.Sorted(maps.Keys(m.scripts())) {
		if fitsName(pattern, name) {
			found = findScript(s, file, dir, name) || found
		}
	}
	return found
}

// addDenoTasks adds the file's tasks that fit a pattern, and reports whether there are any.
func addDenoTasks(s *search, file, pattern string, main bool) (found bool) {
	config, _ := readTable(s, file)
	tasks, dir := subtable(config, "tasks"), filepath.Dir(file)
	for _, name := range sortedKeys(tasks) {
		if !fitsName(pattern, name) {
			continue
		}
		found = true
		s.once(file+"\n"+name, name, func() {
			fields := fieldsOf(tasks[name], "command")
			for _, dependency := range texts(fields["dependencies"]) {
				if !addDenoTasks(s, file, dependency, false) {
					s.once("dependency\n"+dependency, dependency, func() {
						if !findDeno(s, "", dir, dependency) {
							s.opaque()
						}
					})
				}
			}
			s.add(Body{Text: textOf(fields["command"]), Dir: dir, Main: main})
		})
	}
	return found
}
