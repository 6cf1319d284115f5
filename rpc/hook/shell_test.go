package hook

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestChosenShell(t *testing.T) {
	for _, c := range []struct{ system, choice, want string }{
		{"windows", "", powerShell},
		{"windows", `C:\Program Files\Git\usr\bin\bash.exe`, posixShell},
		{"windows", `C:\Windows\System32\cmd.exe`, powerShell},
		{"windows", `C:\bin\nu.exe`, "nu"},
		{"linux", "", posixShell},
		{"linux", "/usr/bin/fish", posixShell},
		{"darwin", "/usr/local/bin/pwsh", powerShell},
	} {
		if got := chosenShell(c.system, c.choice); got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.system, c.choice, got, c.want)
		}
	}
}

func TestTerminalShells(t *testing.T) {
	const gitBash = "\ufeff// mine\r\n" + `{"terminal.integrated.defaultProfile.windows": "Git Bash",}`
	for _, c := range []struct {
		system      string
		files, want []string
	}{
		{"windows", []string{`{"editor.fontSize": 12}`}, nil},
		{"windows", []string{gitBash}, []string{posixShell}},
		{"linux", []string{gitBash}, nil},
		{"windows", []string{gitBash, `{"terminal.integrated.defaultProfile.windows": "Command Prompt"}`}, []string{posixShell, powerShell}},
		{"windows", []string{`{"terminal.integrated.defaultProfile.windows": "Git Bash", "chat.tools.terminal.terminalProfile.windows": {"path": "pwsh.exe"}}`}, []string{powerShell}},
		{"windows", []string{`{"terminal.integrated.defaultProfile.windows": "Mine", "terminal.integrated.profiles.windows": {"Mine": {"path": ["C:\\m\\bash.exe"]}}}`}, []string{posixShell}},
		{"darwin", []string{`{"terminal.integrated.defaultProfile.osx": "pwsh"}`}, []string{powerShell}},
	} {
		var paths []string
		for _, text := range c.files {
			path := filepath.Join(t.TempDir(), "settings.json")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			paths = append(paths, path)
		}
		if got := terminalShells(c.system, paths); !slices.Equal(got, c.want) {
			t.Errorf("%s, %q: got %q, want %q", c.system, c.files, got, c.want)
		}
	}
}
