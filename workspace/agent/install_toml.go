package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
)

func parseTOML(text string) (root object, err error) {
	if err := toml.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	return root, nil
}

// setShellVariable is the edit that sets ShellVariable in the TOML table with a
// dotted name, or removes it when value is empty. It works on whole lines. A file
// that spells the table another way is left alone: an agent's commands are also
// known by their ancestry.
func setShellVariable(table, value string) edit {
	return func(text string) (string, error) {
		root, err := parseTOML(text)
		if err != nil {
			return "", err
		}
		read := func(root object) string {
			have, _ := lookup(lookup(root, strings.Split(table, ".")...), ShellVariable).(string)
			return have
		}
		if read(root) == value {
			return text, nil
		}
		edited := withShellLine(text, "["+table+"]", value)
		if root, err := parseTOML(edited); err != nil || read(root) != value {
			return text, nil
		}
		return edited, nil
	}
}

func withShellLine(text, tableLine, value string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		return strings.HasPrefix(line, ShellVariable+" = ")
	})
	header := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, tableLine) })
	if value == "" {
		if header >= 0 && strings.TrimSpace(lines[header]) == tableLine && tableIsEmpty(lines[header+1:]) {
			start := header
			if header > 0 && lines[header-1] == newline {
				start--
			}
			lines = slices.Delete(lines, start, header+1)
		}
		return strings.Join(lines, "")
	}
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
		lines[last] += newline
	}
	if header < 0 {
		if len(lines) > 0 {
			lines = append(lines, newline)
		}
		header = len(lines)
		lines = append(lines, tableLine+newline)
	}
	quoted, _ := json.Marshal(value) // a JSON string is a TOML string; a bad one fails the caller's check
	return strings.Join(slices.Insert(lines, header+1, ShellVariable+" = "+string(quoted)+newline), "")
}

func tableIsEmpty(following []string) bool {
	rest := strings.TrimSpace(strings.Join(following, ""))
	return rest == "" || rest[0] == '['
}
