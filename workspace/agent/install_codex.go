package agent

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"gatepost/workspace/file"
)

func codexConfig(dirs file.Dirs) string {
	return filepath.Join(Folder(Codex, dirs.Home), "config.toml")
}

func parseTOML(text string) (root object, err error) {
	if err := toml.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	return root, nil
}

const shellTable = "[shell_environment_policy.set]"

// markCodexShell sets the variable that marks an agent's shell, or removes it
// when value is empty. It works on whole lines. A file that spells the table
// another way is left alone: Codex's commands are also known by their ancestry.
func markCodexShell(value string) edit {
	return func(text string) (string, error) {
		root, err := parseTOML(text)
		if err != nil {
			return "", err
		}
		read := func(root object) string {
			have, _ := lookup(root, "shell_environment_policy", "set", ShellVariable).(string)
			return have
		}
		if read(root) == value {
			return text, nil
		}
		edited := withShellLine(text, value)
		if root, err := parseTOML(edited); err != nil || read(root) != value {
			return text, nil
		}
		return edited, nil
	}
}

func withShellLine(text, value string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		return strings.HasPrefix(line, ShellVariable+" = ")
	})
	header := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, shellTable) })
	if value == "" {
		if header >= 0 && strings.TrimSpace(lines[header]) == shellTable && tableIsEmpty(lines[header+1:]) {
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
		header, lines = len(lines), append(lines, shellTable+newline)
	}
	quoted, _ := json.Marshal(value) // a JSON string is a TOML string; a bad one fails the caller's check
	return strings.Join(slices.Insert(lines, header+1, ShellVariable+" = "+string(quoted)+newline), "")
}

func tableIsEmpty(following []string) bool {
	rest := strings.TrimSpace(strings.Join(following, ""))
	return rest == "" || rest[0] == '['
}

// codexTrust returns the key under hooks.state at which Codex keeps the user's
// trust in a pre-tool hook, and the digest that it stores there.
func codexTrust(file string, e entry) (key, digest string) {
	fields := object{"async": false}
	maps.Copy(fields, e.fields)
	identity, _ := json.Marshal(object{"event_name": "pre_tool_use", "hooks": []object{fields}}, json.Deterministic(true)) // it was JSON before
	return file + ":pre_tool_use:" + e.place, fmt.Sprintf("sha256:%x", sha256.Sum256(identity))
}
