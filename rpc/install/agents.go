package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"gatepost/rpc/hook"
	"gatepost/workspace/agentdir"
	"gatepost/workspace/home"
)

// agent says where and how one agent registers hooks.
type agent struct {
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

func agentNamed(name string) (*agent, error) {
	a := &agent{name: name, programs: []string{name}, timeoutKey: "timeout", timeoutUnit: time.Second}
	claudeEvents := func() {
		a.gates = []string{"PreToolUse", "PermissionRequest"}
		a.others = []string{"PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd"}
		a.grouped, a.failKey, a.failValue, a.defaultTimeout = true, "onFailure", "block", 10*time.Minute
	}
	switch name {
	case hook.Claude:
		claudeEvents()
		// The registration holds a path on this machine, so it stays out of the shared file.
		a.title, a.userFile, a.projectFile = "Claude Code", "settings.json", ".claude/settings.local.json"
		a.next = "Restart Claude Code."
	case hook.Codex:
		claudeEvents()
		a.title, a.userFile, a.projectFile = "Codex", "hooks.json", ".codex/hooks.json"
		a.next = "Start `codex` and trust Gatepost's hooks when it asks. Until then it skips them without a word."
	case hook.Gemini:
		a.title, a.userFile, a.projectFile = "Gemini CLI", "settings.json", ".gemini/settings.json"
		a.gates, a.others = []string{"BeforeTool"}, []string{"AfterTool", "BeforeAgent", "SessionStart", "SessionEnd"}
		a.grouped, a.timeoutUnit, a.defaultTimeout = true, time.Millisecond, time.Minute
		a.next = "Restart Gemini CLI. It runs hooks only in folders that you have trusted in it, and keeps its own prompts."
	case hook.Copilot:
		a.title, a.userFile, a.projectFile = "Copilot CLI", "hooks/gatepost.json", ".github/hooks/gatepost.json"
		a.gates, a.others = []string{"preToolUse", "permissionRequest"}, []string{"postToolUse", "userPromptSubmitted", "sessionStart", "sessionEnd"}
		a.ownFile, a.versioned, a.timeoutKey, a.defaultTimeout = true, true, "timeoutSec", 30*time.Second
		a.next = "Restart Copilot CLI."
	case hook.OpenCode:
		a.title, a.userFile, a.projectFile = "OpenCode", "plugins/gatepost.js", ".opencode/plugins/gatepost.js"
		a.next = "Restart OpenCode."
	case hook.Cursor:
		a.title, a.userFile, a.projectFile = "Cursor", "hooks.json", ".cursor/hooks.json"
		a.gates, a.others = []string{"preToolUse"}, []string{"postToolUse", "beforeSubmitPrompt", "sessionStart", "sessionEnd"}
		a.versioned, a.failKey, a.failValue, a.programs = true, "failClosed", true, []string{"cursor", "cursor-agent"}
		a.next = "Restart Cursor."
	case hook.VSCode:
		a.title, a.userFile, a.projectFile = "VS Code's agent", "hooks/gatepost-vscode.json", ".github/hooks/gatepost-vscode.json"
		a.gates, a.others = []string{"PreToolUse"}, []string{"PostToolUse", "UserPromptSubmit", "SessionStart"}
		a.ownFile, a.defaultTimeout, a.programs = true, 30*time.Second, []string{"code", "code-insiders"}
		a.next = "Reload the VS Code window."
	default:
		return nil, hook.CheckAgent(name)
	}
	return a, nil
}

func (a *agent) events() []string { return slices.Concat(a.gates, a.others) }

// file is where the agent's registration belongs.
func (a *agent) file(opts Options) string {
	if opts.Project != "" {
		return filepath.Join(opts.Project, a.projectFile)
	}
	if a.name == hook.VSCode {
		return filepath.Join(opts.Dirs.Home, ".copilot", a.userFile)
	}
	return filepath.Join(agentdir.Of(a.name, opts.Dirs.Home), a.userFile)
}

// Title is the name by which people know an agent.
func Title(name string) string {
	if a, err := agentNamed(name); err == nil {
		return a.title
	}
	return name
}

// Found lists the agents that have a command on the PATH or a folder in the home.
func Found(dirs home.Dirs) []string {
	return slices.DeleteFunc(hook.Agents(), func(name string) bool {
		a, _ := agentNamed(name)
		_, err := os.Stat(agentdir.Of(name, dirs.Home))
		return err != nil && !slices.ContainsFunc(a.programs, func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		})
	})
}
