package agent

import (
	"fmt"

	"gatepost/workspace/file"
)

// ForOneRun returns the text of a file that registers the running program as
// an agent's hook, for a caller that hands it to one process of that agent.
func ForOneRun(dirs file.Dirs, name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	program, _, err := running()
	if err != nil {
		return "", fmt.Errorf("cannot register the hook: %w", err)
	}
	return Named(name).addHook(program, ShellValue(dirs))("")
}
