package tasks

import (
	"strings"
)

// findPipenv reads a script that is a line, a list of lines, or a call of a function.
func findPipenv(s *search, dir, name string) bool {
	config, _ := nearestTable(s, dir, "Pipfile")
	script := subtable(config, "scripts")[name]
	if function := textOf(asTable(script)["call"]); function != "" {
		s.addCall(function, dir)
	}
	lines := texts(script)
	for i, line := range lines {
		s.add(Body{Text: line, Dir: dir, Main: i == len(lines)-1})
	}
	if len(lines) > 1 && !strings.Contains(lines[0], " ") { // older releases take the list for one command's words
		s.add(Body{Text: commandLine(script), Dir: dir, Main: true})
	}
	return script != nil
}
