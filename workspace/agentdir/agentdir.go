// Package agentdir locates the folders in which coding agents keep the user's settings.
package agentdir

import (
	"os"
	"path/filepath"
)

// Of returns the agent's folder, honouring the variables that move it. The
// folder need not exist.
func Of(agent, home string) string {
	switch agent {
	case "claude":
		return Env("CLAUDE_CONFIG_DIR", home, ".claude")
	case "codex":
		return Env("CODEX_HOME", home, ".codex")
	case "gemini":
		return filepath.Join(Env("GEMINI_CLI_HOME", home), ".gemini")
	case "copilot":
		return Env("COPILOT_HOME", home, ".copilot")
	case "packetcode":
		return Env("PACKETCODE_HOME", home, ".packetcode")
	case "mew":
		return Env("MEW_CONFIG_DIR", Env("XDG_CONFIG_HOME", home, ".config"), agent)
	case "opencode", "mendcode":
		return filepath.Join(Env("XDG_CONFIG_HOME", home, ".config"), agent)
	}
	return filepath.Join(home, "."+agent)
}

// Env returns the absolute directory that variable names, or else the joined fallback.
func Env(variable string, fallback ...string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(fallback...)
}
