package agent

import "path/filepath"

// Others lists the files that agents share, and those of agents that Gatepost has no hook for.
var Others = Files{
	Config:   []string{".agents", ".mendcode", ".packetcode", ".vixl", ".windsurf", ".continue", ".kiro", ".roo"},
	ReadOnly: []string{".mcp.json"},
	Readable: []string{".agents/skills/*"},
}

// otherFolder is Folder for an agent that Gatepost only imports rules from.
func otherFolder(name, home string) string {
	config := FolderFromEnv("XDG_CONFIG_HOME", home, ".config")
	switch name {
	case "packetcode":
		return FolderFromEnv("PACKETCODE_HOME", home, ".packetcode")
	case "mew":
		return FolderFromEnv("MEW_CONFIG_DIR", config, name)
	case "mendcode":
		return filepath.Join(config, name)
	}
	return filepath.Join(home, "."+name)
}
