package agent

import (
	"os"
	"path/filepath"
)

// This file locates the folders in which coding agents keep the user's settings.

// Folder returns the agent's folder, honouring the variables that move it. The
// folder need not exist.
func Folder(agent, home string) string {
	switch agent {
	case "claude":
		return FolderFromEnv("CLAUDE_CONFIG_DIR", home, ".claude")
	case "codex":
		return FolderFromEnv("CODEX_HOME", home, ".codex")
	case "gemini":
		return filepath.Join(FolderFromEnv("GEMINI_CLI_HOME", home), ".gemini")
	case "copilot":
		return FolderFromEnv("COPILOT_HOME", home, ".copilot")
	case "packetcode":
		return FolderFromEnv("PACKETCODE_HOME", home, ".packetcode")
	case "mew":
		return FolderFromEnv("MEW_CONFIG_DIR", FolderFromEnv("XDG_CONFIG_HOME", home, ".config"), agent)
	case "opencode", "mendcode":
		return filepath.Join(FolderFromEnv("XDG_CONFIG_HOME", home, ".config"), agent)
	}
	return filepath.Join(home, "."+agent)
}

// FolderFromEnv returns the absolute directory that variable names, or else the joined fallback.
func FolderFromEnv(variable string, fallback ...string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(fallback...)
}
