package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"gatepost/workspace/file"
)

// target says where and how one agent registers hooks.
type target struct {
	name, title string
	programs    []string // its commands, by which it is found
	// userFile is relative to the agent's folder, and projectFile to a project.
	userFile, projectFile string
	// ownFile marks a file that Gatepost makes, and removes once it is empty.
	ownFile bool
	// gates are the events that wait for a verdict; the first precedes every
	// tool call. The others only report.
	gates, others []string
	grouped       bool // an event lists groups, each with its "hooks"
	versioned     bool // the file says "version": 1
	// timeoutKey holds the timeout, as a number of timeoutUnit.
	timeoutKey                  string
	timeoutUnit, defaultTimeout time.Duration
	// failKey set to failValue makes a failed hook block the call.
	failKey   string
	failValue any
	next      string // what is left for the user to do
}

func agentNamed(name string) (*target, error) {
	a := &target{name: name, programs: []string{name}, timeoutKey: "timeout", timeoutUnit: time.Second}
	claudeEvents := func() {
		a.gates = []string{"PreToolUse", "PermissionRequest"}
		a.others = []string{"PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd"}
		a.grouped, a.failKey, a.failValue, a.defaultTimeout = true, "onFailure", "block", 10*time.Minute
	}
	switch name {
	case Claude:
		claudeEvents()
		// The registration holds a path on this machine, so it stays out of the shared file.
		a.title, a.userFile, a.projectFile = "Claude Code", "settings.json", ".claude/settings.local.json"
		a.next = "Restart Claude Code."
	case Codex:
		claudeEvents()
		a.title, a.userFile, a.projectFile = "Codex", "hooks.json", ".codex/hooks.json"
		a.next = "Start `codex` and trust Gatepost's hooks when it asks. Until then it skips them without a word."
	case Gemini:
		a.title, a.userFile, a.projectFile = "Gemini CLI", "settings.json", ".gemini/settings.json"
		a.gates, a.others = []string{"BeforeTool"}, []string{"AfterTool", "BeforeAgent", "SessionStart", "SessionEnd"}
		a.grouped, a.timeoutUnit, a.defaultTimeout = true, time.Millisecond, time.Minute
		a.next = "Restart Gemini CLI. It runs hooks only in folders that you have trusted in it, and keeps its own prompts."
	case Copilot:
		a.title, a.userFile, a.projectFile = "Copilot CLI", "hooks/gatepost.json", ".github/hooks/gatepost.json"
		a.gates, a.others = []string{"preToolUse", "permissionRequest"}, []string{"postToolUse", "userPromptSubmitted", "sessionStart", "sessionEnd"}
		a.ownFile, a.versioned, a.timeoutKey, a.defaultTimeout = true, true, "timeoutSec", 30*time.Second
		a.next = "Restart Copilot CLI."
	case OpenCode:
		a.title, a.userFile, a.projectFile = "OpenCode", "plugins/gatepost.js", ".opencode/plugins/gatepost.js"
		a.next = "Restart OpenCode."
	case Cursor:
		a.title, a.userFile, a.projectFile = "Cursor", "hooks.json", ".cursor/hooks.json"
		a.gates, a.others = []string{"preToolUse"}, []string{"postToolUse", "beforeSubmitPrompt", "sessionStart", "sessionEnd"}
		a.versioned, a.failKey, a.failValue, a.programs = true, "failClosed", true, []string{"cursor", "cursor-agent"}
		a.next = "Restart Cursor."
	case VSCode:
		a.title, a.userFile, a.projectFile = "VS Code's agent", "hooks/gatepost-vscode.json", ".github/hooks/gatepost-vscode.json"
		a.gates, a.others = []string{"PreToolUse"}, []string{"PostToolUse", "UserPromptSubmit", "SessionStart"}
		a.ownFile, a.defaultTimeout, a.programs = true, 30*time.Second, []string{"code", "code-insiders"}
		a.next = "Reload the VS Code window."
	default:
		return nil, CheckName(name)
	}
	return a, nil
}

func (a *target) events() []string { return slices.Concat(a.gates, a.others) }

// file is where the agent's registration belongs.
func (a *target) file(opts InstallOptions) string {
	if opts.Project != "" {
		return filepath.Join(opts.Project, a.projectFile)
	}
	if a.name == VSCode {
		return filepath.Join(opts.Dirs.Home, ".copilot", a.userFile)
	}
	return filepath.Join(Folder(a.name, opts.Dirs.Home), a.userFile)
}

// Title is the name by which people know an agent.
func Title(name string) string {
	if a, err := agentNamed(name); err == nil {
		return a.title
	}
	return name
}

// Found lists the agents that have a command on the PATH or a folder in the home.
func Found(dirs file.Dirs) []string {
	return slices.DeleteFunc(Names(), func(name string) bool {
		a, _ := agentNamed(name)
		_, err := os.Stat(Folder(name, dirs.Home))
		return err != nil && !slices.ContainsFunc(a.programs, func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		})
	})
}
