package importer

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Restrictions returns the ask and deny rules in an agent's own settings, for
// the user and the project at root, so that a hook can avoid overriding them.
// Each covers at least what the agent's rule does. A file that cannot be read
// gives a rule of each action for every tool.
func Restrictions(agent string, dirs file.Dirs, root string) []settings.Rule {
	var s source
	switch agent {
	case "claude":
		s = source{files: claudeFiles, read: readClaude}
	case "codex":
		s = source{files: codexFiles, read: readCodexPrompts}
	case "gemini":
		s = source{files: geminiFiles, read: readGemini}
	case "copilot":
		s = source{files: copilotFiles, read: readCopilotDenials}
	case "vscode":
		s = source{files: vsCodeFiles, read: readVSCodePrompts}
	default:
		return nil
	}
	r := s.load(&Options{Dirs: dirs, Root: root, Trusted: true})
	if r.incomplete {
		return []settings.Rule{{Tool: "*", Action: ask}, {Tool: "*", Action: deny}}
	}
	var rules []settings.Rule
	for _, found := range r.rules {
		if found.Action != allow {
			rules = append(rules, found.Rule)
		}
	}
	return rules
}

// readCodexPrompts reads the rules for commands, and the MCP tools that are set to prompt.
func readCodexPrompts(r *reader, text string) error {
	if r.is(".rules") {
		return readCodexRules(r, text)
	}
	var doc struct {
		Servers map[string]struct {
			Mode  string `toml:"default_tools_approval_mode"`
			Tools map[string]struct {
				Mode string `toml:"approval_mode"`
			}
		} `toml:"mcp_servers"`
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	prompts := func(mode string) bool { return !slices.Contains([]string{"", "auto", "approve"}, mode) }
	for name, server := range doc.Servers {
		if prompts(server.Mode) {
			r.addPattern("mcp", ask, name+":*")
		}
		for toolName, tool := range server.Tools {
			if prompts(tool.Mode) {
				r.addPattern("mcp", ask, name+":"+toolName)
			}
		}
	}
	return nil
}

func copilotFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("copilot", dirs.Home), "settings.json", "config.json"),
		projectFiles(root, ".github/copilot/settings.json", ".github/copilot/settings.local.json"),
	)
}

// readCopilotDenials reads the denied addresses. Copilot takes denied tools only on its command line.
func readCopilotDenials(r *reader, text string) error {
	var doc struct{ DeniedURLs []string } // also matches denied_urls
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	for _, address := range doc.DeniedURLs {
		r.addPattern("webfetch", deny, "*"+address+"*")
	}
	return nil
}

func vsCodeFiles(dirs file.Dirs, root string) []sourceFile {
	files := userFiles(filepath.Join(dirs.Home, ".vscode-server", "data", "Machine"), "settings.json")
	for _, dir := range agent.VSCodeUser(dirs.Home) {
		files = append(files, userFiles(dir, "settings.json")...)
		profiles, _ := filepath.Glob(filepath.Join(dir, "profiles", "*"))
		for _, profile := range profiles {
			files = append(files, userFiles(profile, "settings.json")...)
		}
	}
	return append(files, projectFiles(root, ".vscode/settings.json")...)
}

// readVSCodePrompts reads what the user has excepted from automatic approval.
func readVSCodePrompts(r *reader, text string) error {
	if !strings.Contains(text, "chat.tools.") {
		return nil // spares parsing a long file, in which VS Code accepts repeated keys
	}
	var doc object[any]
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	for _, setting := range doc {
		switch setting.key {
		case "chat.tools.terminal.enableAutoApprove":
			if setting.value == false {
				r.addPattern("bash", ask, "*")
			}
		case "chat.tools.terminal.autoApprove":
			for _, key := range unapproved(setting.value) {
				for _, pattern := range vsCodeCommands(key) {
					r.addPattern("bash", ask, pattern)
				}
			}
		case "chat.tools.edits.autoApprove":
			for _, glob := range unapproved(setting.value) {
				r.glob("edit", ask, glob)
			}
		case "chat.tools.urls.autoApprove":
			for _, address := range unapproved(setting.value) {
				r.addPattern("webfetch", ask, "*"+address+"*")
			}
		case "chat.tools.eligibleForAutoApproval":
			for _, name := range unapproved(setting.value) {
				r.addPattern(vsCodeTool(name), ask, "*")
			}
		}
	}
	return nil
}

// unapproved returns the keys of a table whose value is false, or an object that holds a false.
func unapproved(table any) (keys []string) {
	entries, _ := table.(map[string]any)
	for key, value := range entries {
		details, _ := value.(map[string]any)
		if value == false || details["approve"] == false || details["approveRequest"] == false || details["approveResponse"] == false {
			keys = append(keys, key)
		}
	}
	return keys
}

// vsCodeCommands returns the patterns for a key, which is the start of a command or a /regular expression/.
func vsCodeCommands(key string) []string {
	if end := strings.LastIndex(key, "/"); strings.HasPrefix(key, "/") && end > 0 && strings.Trim(key[end+1:], "dgimsuvy") == "" {
		patterns, _ := spellRegexp(".*(?:" + key[1:end] + ").*")
		return patterns
	}
	return []string{key + " *"}
}

// vsCodeTool returns the tools that a name in VS Code's settings may stand for.
func vsCodeTool(name string) string {
	switch name[strings.LastIndex(name, "/")+1:] {
	case "runInTerminal":
		return "bash"
	case "fetch":
		return "webfetch"
	case "runTask":
		return "run_task"
	}
	return "*"
}
