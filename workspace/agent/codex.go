package agent

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/file"
)

// Codex is the name of OpenAI's Codex CLI.
const Codex = "codex"

var _ = register(&codex)

const (
	codexUserConfig    = "~/.codex/config.toml"
	codexProjectConfig = ".codex/config.toml"
)

var codex = Descriptor{
	Name:        Codex,
	Title:       "Codex",
	Order:       20,
	Programs:    []string{"codex"},
	Processes:   []string{"codex", "codex-x86_64-*", "codex-aarch64-*"},
	InstallDirs: []string{"/@openai/codex/"},
	Folders:     []Location{{Usual: ".codex", Variable: "CODEX_HOME"}},
	Files: Files{
		Config:   []string{".codex"},
		Hooks:    []string{".codex/hooks.json", ".codex/config.toml", "etc/codex"},
		ReadOnly: []string{".codex"},
		Tokens:   []string{".codex/auth.json", ".codex/.credentials.json", ".codex/.env"},
		Readable: []string{".codex/skills/*", ".codex/plugins/*"},
	},
	Hooks: Hooks{
		UserFile:    "~/.codex/hooks.json",
		ProjectFile: ".codex/hooks.json",
		Entries: &Entries{
			Gates:          []string{"PreToolUse", "PermissionRequest"},
			Reports:        []string{"PostToolUse", "UserPromptSubmit", "Stop", "SessionStart", "SessionEnd"},
			Grouped:        true,
			TimeoutKey:     "timeout",
			TimeoutUnit:    time.Second,
			DefaultTimeout: 10 * time.Minute,
			StatusKey:      "statusMessage",
			FailKey:        "onFailure",
			FailValue:      "block",
		},
		ShellFile:  codexUserConfig,
		ShellTable: "shell_environment_policy.set",
		Next:       "Start `codex` and trust Gatepost's hooks when it asks. Until then it skips them without a word.",
		Switches: []Switch{
			{Key: "features.hooks", Value: false, Files: []string{codexUserConfig, codexProjectConfig}},
			{Key: "allow_managed_hooks_only", Value: true, Files: []string{"/etc/codex/requirements.toml"}},
		},
		Obstacles: codexDistrust,
	},
	Servers: []ServerFiles{{
		Key:     "mcp_servers",
		User:    []string{codexUserConfig, "/etc/codex/config.toml"},
		Project: []string{codexProjectConfig},
	}},
	ACP:           ACP{AsksToLeaveSandbox: true},
	Instructions:  Instructions{Names: []string{"AGENTS.override.md", "AGENTS.md"}},
	ParallelHooks: true,
	FlatRules:     true,
	Unredacted:    "what it reads back from a command that is still running",
	Sandbox:       codexSandbox,
}

// codexDistrust reports a hook that the user has not trusted in its present form.
func codexDistrust(dirs file.Dirs, _ string, r *Registration) []Obstacle {
	if r.gate.program == "" {
		return nil
	}
	config := Named(Codex).settings(codexUserConfig, dirs, "")
	digest := codexHookDigest(r.gate)
	realDir, _ := filepath.EvalSymlinks(filepath.Dir(r.File))
	for _, path := range []string{r.File, filepath.Join(realDir, filepath.Base(r.File))} {
		state := lookup(config, "hooks", "state", path+":pre_tool_use:"+r.gate.place)
		if lookup(state, "trusted_hash") == digest && lookup(state, "enabled") != false {
			return nil
		}
	}
	return []Obstacle{{
		Problem: "Codex skips the hook, because it is not trusted and enabled there as it now stands.",
		Fix:     "Start `codex` and trust Gatepost's hooks when it asks, or under /hooks.",
	}}
}

// codexHookDigest returns what Codex stores when the user trusts a pre-tool hook.
func codexHookDigest(e entry) string {
	fields := object{"async": false}
	maps.Copy(fields, e.fields)
	identity, _ := json.Marshal(object{"event_name": "pre_tool_use", "hooks": []object{fields}}, json.Deterministic(true)) // it was JSON before
	return "sha256:" + file.Digest(string(identity))
}

// codexSandbox is on by default. A profile or an option may switch it off.
func codexSandbox(run Run) Sandboxing {
	if run.Arguments == nil || run.hasArgument("-s", "--sandbox", "-c", "--config", "-p", "--profile", "--yolo", "--dangerously-bypass-approvals", "app-server") {
		return NotSandboxed
	}
	for _, place := range []string{codexProjectConfig, codexUserConfig, "/etc/codex/config.toml"} {
		config := Named(Codex).settings(place, run.Dirs, run.Project)
		if config["sandbox_mode"] == "danger-full-access" || config["profile"] != nil || config["default_permissions"] != nil {
			return NotSandboxed
		}
	}
	return Sandboxed
}

// CodexAsksForChanges reports whether the user has told Codex to prompt for every
// command that changes something: by a read-only sandbox, or the policy "untrusted".
func CodexAsksForChanges(run Run) bool {
	asks := func(value string) bool {
		value = strings.Trim(value[strings.LastIndexByte(value, '=')+1:], `"'`)
		return value == "read-only" || value == "untrusted"
	}
	if slices.ContainsFunc(run.Arguments, asks) {
		return true
	}
	for _, place := range []string{codexProjectConfig, codexUserConfig, "/etc/codex/config.toml"} {
		config := Named(Codex).settings(place, run.Dirs, run.Project)
		profile, _ := config["profile"].(string)
		for _, key := range []string{"sandbox_mode", "approval_policy"} {
			for _, value := range []any{config[key], lookup(config, "profiles", profile, key)} {
				if text, _ := value.(string); asks(text) {
					return true
				}
			}
		}
	}
	return false
}
