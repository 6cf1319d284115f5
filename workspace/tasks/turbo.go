package tasks

import (
	"slices"
	"strings"
)

// TurboDependencies returns the names of the scripts that Turborepo runs before a
// task, by the turbo.json files at and above realDir. It reports false if one does not parse.
func TurboDependencies(realDir, name string) (names []string, ok bool) {
	s, tasks := newSearch(name), map[string][]string{}
	// A task is "NAME", "^NAME" or "PACKAGE#NAME".
	script := func(task string) string { return task[strings.LastIndexAny(task, "#^")+1:] }
	for dir := range upward(realDir) {
		for _, file := range [...]string{"turbo.json", "turbo.jsonc"} {
			config, _ := readTable(s, resolve(dir, file))
			for task, fields := range overlay(table{}, config["pipeline"], config["tasks"]) {
				tasks[script(task)] = append(tasks[script(task)], mapWords(texts(asTable(fields)["dependsOn"]), script)...)
			}
		}
	}
	names = []string{name}
	for i := 0; i < len(names); i++ {
		for _, dependency := range tasks[names[i]] {
			if !slices.Contains(names, dependency) {
				names = append(names, dependency)
			}
		}
	}
	return slices.Sorted(slices.Values(names[1:])), !s.task.Unreadable
}
