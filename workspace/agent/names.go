package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The agents that have an adapter.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	Copilot  = "copilot"
	OpenCode = "opencode"
	Cursor   = "cursor"
	VSCode   = "vscode"
)

// Names lists the agents that have an adapter.
func Names() []string { return []string{Claude, Codex, Gemini, Copilot, OpenCode, Cursor, VSCode} }

// CheckName returns an error, with the right names, unless name is in Agents.
func CheckName(name string) error {
	if slices.Contains(Names(), name) {
		return nil
	}
	return fmt.Errorf("%q is not an agent that Gatepost knows: use one of %s", name, strings.Join(Names(), ", "))
}

// HookTimeout is the time that an agent must give the hook.
const HookTimeout = 15 * time.Minute
