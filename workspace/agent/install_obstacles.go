package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Obstacle is a setting of an agent that keeps a registered hook from running.
type Obstacle struct{ Problem, Fix string }

// Obstacles lists what would keep an agent from running the hook in a project.
// Files that cannot be read are passed over.
func Obstacles(dirs file.Dirs, project, name string, r *Registration) []Obstacle {
	var found []Obstacle
	user := func(file string) string { return filepath.Join(Folder(name, dirs.Home), file) }
	local := func(file string) string { return filepath.Join(project, file) }
	// off looks for a dotted key with the value that switches hooks off.
	off := func(key string, value bool, files ...string) {
		for _, file := range slices.Compact(files) {
			if root := readSettings(file); root[key] == value || lookup(root, strings.Split(key, ".")...) == value {
				found = append(found, Obstacle{fmt.Sprintf("%s switches hooks off with %s = %t.", file, key, value), "Remove that setting."})
			}
		}
	}
	switch name {
	case Claude:
		managed := systemFile("/etc/claude-code", "ClaudeCode", "managed-settings.json")
		off("disableAllHooks", true, user("settings.json"), local(".claude/settings.json"), local(".claude/settings.local.json"), managed)
		off("allowManagedHooksOnly", true, managed)
	case Codex:
		off("features.hooks", false, user("config.toml"), local(".codex/config.toml"))
		off("allow_managed_hooks_only", true, "/etc/codex/requirements.toml")
		found = append(found, codexDistrust(dirs, r)...)
	case Gemini:
		files := []string{user("settings.json"), local(".gemini/settings.json"), systemFile("/etc/gemini-cli", "GeminiCli", "settings.json")}
		off("hooksConfig.enabled", false, files...)
		for _, file := range files {
			if disabled, _ := lookup(readSettings(file), "hooksConfig", "disabled").([]any); slices.ContainsFunc(disabled, func(item any) bool {
				command, ok := item.(string)
				return ok && command == r.gate.fields["command"]
			}) {
				found = append(found, Obstacle{file + " lists Gatepost's hook under hooksConfig.disabled.", "Remove it from that list."})
			}
		}
		if !geminiTrusts(project, readSettings(files[0]), readSettings(user("trustedFolders.json"))) {
			found = append(found, Obstacle{"Gemini CLI does not trust " + project + ", so it runs no hook there.", "Start `gemini` there and trust the folder."})
		}
	case Copilot:
		off("disableAllHooks", true, r.File, user("settings.json"), user("config.json"),
			local(".github/copilot/settings.json"), local(".github/copilot/settings.local.json"))
	case VSCode:
		off("chat.useHooks", false, local(".vscode/settings.json"))
	}
	return found
}

func readSettings(file string) object {
	text, _ := readText(file)
	read := parse
	if filepath.Ext(file) == ".toml" {
		read = parseTOML
	}
	root, _ := read(text)
	return root
}

// systemFile locates an administrator's file, which macOS keeps elsewhere.
func systemFile(dir, macName, file string) string {
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/" + macName
	}
	return filepath.Join(dir, file)
}

func codexDistrust(dirs file.Dirs, r *Registration) []Obstacle {
	if r.gate.program == "" {
		return nil
	}
	config := readSettings(codexConfig(dirs))
	real, _ := filepath.EvalSymlinks(filepath.Dir(r.File))
	for _, file := range []string{r.File, filepath.Join(real, filepath.Base(r.File))} {
		key, digest := codexTrust(file, r.gate)
		if state := lookup(config, "hooks", "state", key); lookup(state, "trusted_hash") == digest && lookup(state, "enabled") != false {
			return nil
		}
	}
	return []Obstacle{{"Codex skips the hook, because it is not trusted and enabled there as it now stands.", "Start `codex` and trust Gatepost's hooks when it asks, or under /hooks."}}
}

// geminiTrusts follows the longest of Gemini's rules that covers dir.
func geminiTrusts(dir string, settings, rules object) bool {
	if variable := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); variable == "true" || variable == "false" {
		return variable == "true"
	} else if lookup(settings, "security", "folderTrust", "enabled") == false {
		return true
	}
	longest, trusted := -1, false
	for rule, level := range rules {
		folder := rule
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if real, err := file.Real(folder); err == nil && file.Within(real, dir) && len(rule) > longest {
			longest, trusted = len(rule), level != "DO_NOT_TRUST"
		}
	}
	return trusted
}

// CodexHasSandbox reports whether Codex confines commands itself in a project,
// as it does by default.
func CodexHasSandbox(dirs file.Dirs, project string) bool {
	mode := cmp.Or(readSettings(filepath.Join(project, ".codex", "config.toml"))["sandbox_mode"], readSettings(codexConfig(dirs))["sandbox_mode"])
	return mode != "danger-full-access"
}
