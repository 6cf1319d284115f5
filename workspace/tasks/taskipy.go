package tasks

import (
	"path/filepath"
)

// findTaskipy reads the tasks of taskipy, whose program is also called task.
func findTaskipy(s *search, dir, name string) bool {
	config, file := nearestTable(s, dir, "pyproject.toml")
	tasks := subtable(config, "tool", "taskipy", "tasks")
	if tasks[name] == nil {
		return false
	}
	for _, key := range [...]string{"pre_" + name, name, "post_" + name} {
		fields := fieldsOf(tasks[key], "cmd")
		s.add(Body{Text: textOf(fields["cmd"]), Dir: resolve(filepath.Dir(file), textOf(fields["cwd"]))})
	}
	return true
}
