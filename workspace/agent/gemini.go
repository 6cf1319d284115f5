package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"gatepost/workspace/file"
)

// Gemini is the name of Gemini CLI.
const Gemini = "gemini"

var _ = register(&gemini)

const (
	geminiUserSettings    = "~/.gemini/settings.json"
	geminiProjectSettings = ".gemini/settings.json"
	geminiSystemSettings  = "/etc/gemini-cli/settings.json"
	// googleInstructions is Gemini's instruction file, which other agents read too.
	googleInstructions = "GEMINI.md"
)

var geminiSettings = []string{
	geminiUserSettings, geminiProjectSettings, geminiSystemSettings, "/Library/Application Support/GeminiCli/settings.json",
}

var gemini = Descriptor{
	Name:        Gemini,
	Title:       "Gemini CLI",
	Order:       30,
	Programs:    []string{"gemini"},
	Processes:   []string{"gemini"},
	InstallDirs: []string{"/@google/gemini-cli/"},
	Folders:     []Location{{Usual: ".gemini", Variable: "GEMINI_CLI_HOME", Below: ".gemini"}},
	Files: Files{
		Config:   []string{".gemini"},
		Hooks:    []string{".gemini/settings.json", ".gemini/policies", ".gemini/extensions", ".gemini/trustedfolders.json", "etc/gemini-cli"},
		ReadOnly: []string{".gemini"},
		Tokens:   []string{".gemini/oauth_creds.json", ".gemini/.env", ".gemini/mcp-oauth-tokens.json"},
		Logins:   []string{".gemini/google_accounts.json"},
		Readable: []string{".gemini/skills/*", ".gemini/extensions/*", ".gemini/tmp/*/tool-outputs/*"},
		Plans:    []string{".gemini/tmp/*/plans/*"},
	},
	Hooks: Hooks{
		UserFile:    geminiUserSettings,
		ProjectFile: geminiProjectSettings,
		Entries: &Entries{
			Gates:          []string{"BeforeTool"},
			Reports:        []string{"AfterTool", "BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd"},
			Grouped:        true,
			TimeoutKey:     "timeout",
			TimeoutUnit:    time.Millisecond,
			DefaultTimeout: time.Minute,
		},
		Next:      "Restart Gemini CLI. It runs hooks only in folders that you have trusted in it, and keeps its own prompts.",
		Switches:  []Switch{{Key: "hooksConfig.enabled", Value: false, Files: geminiSettings}},
		Obstacles: geminiObstacles,
	},
	Servers: []ServerFiles{{
		Key:     "mcpServers",
		User:    []string{geminiUserSettings, geminiSystemSettings},
		Project: []string{geminiProjectSettings},
	}},
	ACP: ACP{
		Module:        "@google/gemini-cli",
		Switches:      []string{"--acp", "--experimental-acp"},
		Policy:        geminiPolicyPlaces,
		MetaKey:       "geminiCli",
		InputInTitles: true,
	},
	NoPrompts: []string{"--yolo", "-y", "yolo", "--approval-mode=yolo"},
	Instructions: Instructions{
		Names:      []string{googleInstructions},
		Configured: geminiInstructionNames,
		Every:      true,
		Nested:     true,
		Includes:   true,
	},
	ParallelHooks: true,
	ReadsMentions: true,
}

func geminiObstacles(dirs file.Dirs, project string, r *Registration) []Obstacle {
	var found []Obstacle
	isOurs := func(item any) bool {
		command, ok := item.(string)
		return ok && command == r.gate.fields["command"]
	}
	for _, place := range geminiSettings {
		path := Named(Gemini).Path(place, dirs.Home, project)
		disabled, _ := lookup(readSettings(path), "hooksConfig", "disabled").([]any)
		if slices.ContainsFunc(disabled, isOurs) {
			found = append(found, Obstacle{path + " lists Gatepost's hook under hooksConfig.disabled.", "Remove it from that list."})
		}
	}
	if !geminiTrusts(dirs, project) {
		found = append(found, Obstacle{"Gemini CLI does not trust " + project + ", so it runs no hook there.", "Start `gemini` there and trust the folder."})
	}
	return found
}

// geminiTrusts follows the longest of Gemini's rules that covers dir.
func geminiTrusts(dirs file.Dirs, dir string) bool {
	if variable := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); variable == "true" || variable == "false" {
		return variable == "true"
	}
	d := Named(Gemini)
	if lookup(d.settings(geminiUserSettings, dirs, ""), "security", "folderTrust", "enabled") == false {
		return true
	}
	longest, trusted := -1, false
	for rule, level := range d.settings("~/.gemini/trustedFolders.json", dirs, "") {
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

// geminiInstructionNames reads context.fileName, a name or a list of them.
func geminiInstructionNames(dirs file.Dirs, project string) []string {
	var names []string
	for _, place := range []string{geminiUserSettings, geminiProjectSettings} {
		var root object
		text, _ := readText(Named(Gemini).Path(place, dirs.Home, project))
		if file.UnmarshalJSONC(text, &root) != nil {
			continue
		}
		switch value := lookup(root, "context", "fileName").(type) {
		case string:
			names = append(names, value)
		case []any:
			for _, item := range value {
				if name, ok := item.(string); ok {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func geminiPolicyPlaces(home string) PolicyPlaces {
	userDir := Folder(Gemini, home)
	system := geminiSystemSettings
	switch runtime.GOOS {
	case "darwin":
		system = "/Library/Application Support/GeminiCli/settings.json"
	case "windows":
		system = `C:\ProgramData\gemini-cli\settings.json`
	}
	system = cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), system)
	defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return PolicyPlaces{
		UserPolicies:    filepath.Join(userDir, "policies"),
		Settings:        []string{defaults, filepath.Join(userDir, "settings.json"), system},
		ProjectSettings: geminiProjectSettings,
		Extensions:      filepath.Join(userDir, "extensions"),
		InstallRecord:   ".gemini-extension-install.json",
	}
}
