package agent

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"gatepost/workspace/display"
)

// keepBlocking ends a command for PowerShell, which reports any failure as
// status 1. Most agents take that for a warning, and only 2 for a refusal.
// Git Bash cannot run it, so an agent that may use that shell relies on its own fail-closed switch.
const keepBlocking = "; if ($LASTEXITCODE -ne 0) { exit 2 }"

// command returns the line that runs the hook for an event, on a system named as by runtime.GOOS.
func (f entryFile) command(system, event, program string) (string, error) {
	if system == "windows" {
		line := display.PortablePath(program) + " hook " + f.agent
		if slices.Contains(f.Gates, event) && !f.GitBash {
			line += keepBlocking
		}
		return line, nil
	}
	word, err := syntax.Quote(program, syntax.LangPOSIX)
	if err != nil {
		return "", fmt.Errorf("the path %q cannot be written as a command: %w", program, err)
	}
	return word + " hook " + f.agent, nil
}

// suitsShell reports whether an entry's command is one that the system's shell runs as intended.
func (f entryFile) suitsShell(system string, e entry) bool {
	want, _ := f.command(system, e.event, e.program)
	return system != "windows" || e.fields["command"] == want
}

// programOf returns PROGRAM if a hook runs "PROGRAM hook AGENT" and PROGRAM is Gatepost.
func (f entryFile) programOf(fields object) string {
	command, _ := fields["command"].(string)
	if command == "" {
		command, _ = fields["bash"].(string)
	}
	if !strings.Contains(command, programName) {
		return ""
	}
	words, err := shell.Fields(strings.TrimSuffix(command, keepBlocking), nil)
	if err != nil || len(words) != 3 || words[1] != "hook" || words[2] != f.agent {
		return ""
	}
	if strings.TrimSuffix(path.Base(filepath.ToSlash(words[0])), ".exe") != programName {
		return ""
	}
	return words[0]
}
