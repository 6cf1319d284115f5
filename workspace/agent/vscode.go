package agent

import (
	"path/filepath"
)

// VSCodeUser lists the folders in which some edition of VS Code keeps the
// user's settings on some system. They need not exist.
func VSCodeUser(home string) []string {
	var folders []string
	for _, dir := range []string{
		FolderFromEnv("XDG_CONFIG_HOME", home, ".config"), filepath.Join(home, "Library", "Application Support"), FolderFromEnv("APPDATA", home, "AppData", "Roaming"),
	} {
		folders = append(folders, filepath.Join(dir, "Code", "User"), filepath.Join(dir, "Code - Insiders", "User"))
	}
	return append(folders, filepath.Join(home, ".vscode-server", "data", "User"))
}
