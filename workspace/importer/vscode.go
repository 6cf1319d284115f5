package importer

import (
	"path/filepath"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "vscode", files: vsCodeFiles, readRestrictions: readVSCodePrompts})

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

// VSCodeSettings lists the settings files that may apply in a folder. They need not exist.
func VSCodeSettings(dirs file.Dirs, root string) (paths []string) {
	for _, f := range vsCodeFiles(dirs, root) {
		paths = append(paths, f.path)
	}
	return paths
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
