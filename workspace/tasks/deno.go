package tasks

import (
	"path"
	"path/filepath"
)

// findDeno looks in each directory from dir up, since a member of a workspace
// also has the root's tasks, and then among the scripts of package.json.
func findDeno(s *search, file, dir, name string) bool {
	if file != "" {
		return addDenoTasks(s, file, name, true)
	}
	for dir := range upward(dir) {
		if addDenoTasks(s, filepath.Join(dir, "deno.json"), name, true) || addDenoTasks(s, filepath.Join(dir, "deno.jsonc"), name, true) ||
			findScript(s, filepath.Join(dir, "package.json"), dir, name) {
			return true
		}
	}
	return false
}

// addDenoTasks adds the file's tasks that fit a pattern, and reports whether there are any.
func addDenoTasks(s *search, file, pattern string, main bool) (found bool) {
	config, _ := readTable(s, file)
	tasks, dir := subtable(config, "tasks"), filepath.Dir(file)
	for _, name := range sortedKeys(tasks) {
		if fits, _ := path.Match(pattern, name); !fits && name != pattern {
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
