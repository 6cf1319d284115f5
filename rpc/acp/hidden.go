package acp

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/redact"
)

// hiddenLines maps each line that an agent was shown with a mark to the lines
// that it stood for, in order. An agent edits a file by reading and writing
// all of it, and would otherwise save the marks over the secrets.
type hiddenLines map[string][]string

func (c *chat) hide(path, text, shown string) {
	found := hiddenLines{}
	before, after := strings.Split(text, "\n"), strings.Split(shown, "\n")
	for i, line := range after {
		if len(before) == len(after) && strings.Contains(line, redact.Mark) {
			line = strings.TrimSuffix(line, "\r")
			found[line] = append(found[line], strings.TrimSuffix(before[i], "\r"))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	path = filepath.Clean(path)
	for line, earlier := range c.hidden[path] {
		// After a read of part of the file, the order of like lines is not known.
		if len(found[line]) < len(earlier) {
			found[line] = append(earlier, slices.DeleteFunc(found[line], func(l string) bool { return slices.Contains(earlier, l) })...)
		}
	}
	c.hidden[path] = found
}

// restore puts a file's secrets back into text. It fails if a mark remains that may stand for one.
func (c *chat) restore(path, text string) (restored string, ok bool) {
	c.mu.Lock()
	hidden := c.hidden[filepath.Clean(path)]
	c.mu.Unlock()
	if hidden == nil || !strings.Contains(text, redact.Mark) {
		return text, true
	}
	lines, places := strings.Split(text, "\n"), map[string][]int{}
	for i, line := range lines {
		if strings.Contains(line, redact.Mark) {
			line = strings.TrimSuffix(line, "\r")
			places[line] = append(places[line], i)
		}
	}
	for line, at := range places {
		if len(at) != len(hidden[line]) {
			return text, false
		}
		for n, i := range at {
			lines[i] = hidden[line][n] + lines[i][len(line):]
		}
	}
	return strings.Join(lines, "\n"), true
}
