package agent

import (
	"path/filepath"

	"gatepost/workspace/file"
)

// ShellVariable is set in the environment of an agent's commands. Its value
// is ShellValue of the Gatepost home that the agent answers to.
const ShellVariable = "GATEPOST_AGENT_SHELL"

// ShellValue names a Gatepost home: its directories, as a list of paths.
func ShellValue(dirs file.Dirs) string {
	if dirs.Config == dirs.State {
		return dirs.State
	}
	return dirs.State + string(filepath.ListSeparator) + dirs.Config
}
