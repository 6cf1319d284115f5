//go:build unix

package trials

import (
	"strings"
	"testing"
)

func TestPowerShellLinesOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	for _, name := range []string{"src/a.go", "~/.codex/auth.json", "~/AppData/Roaming/GitHub CLI/hosts.yml"} {
		w.Write(name, "{}")
	}
	w.gatepost("", "trust", windowsProject)
	w.check([]verdictCase{
		{"powershell", `git.exe status; npm.cmd test`, "allow"},
		{"powershell", `& 'C:\Program Files\Git\cmd\git.exe' status`, "allow"},
		{"powershell", `Set-Location 'c:\work\my app\src'; Get-Content .\a.go, ..\README.md`, "allow"},
		{"powershell", `Get-Content 'C:\Work\My App\src\*.go' 2>$null`, "allow"},
		{"powershell", `'x' > $env:TEMP\note.txt`, "allow"},
		{"powershell", `Get-Content 'C:\Work\My App\.e*'`, "ask secrets-file"},
		{"powershell", `Get-Content '.env::$DATA'`, "ask secrets-file"},
		{"powershell", `Get-Content ~\.codex\auth.json`, "ask secrets-file"},
		{"powershell", `Get-Content "$env:APPDATA\GitHub CLI\hosts.yml"`, "ask secrets-file"},
		{"powershell", `Set-Content '/c/Work/My App/new.txt' x`, "ask outside-project"},
		{"powershell", `Copy-Item README.md \Windows\System32\x.dll`, "ask outside-project"},
		{"powershell", `Set-Content "$HOME\.config\gatepost\settings.json" '{}'`, "deny"},
		{"powershell", `Remove-Item -Recurse -Force C:\`, "deny forbidden"},
		{"powershell", `cmd /c rd /s /q C:\Users`, "deny forbidden"},
	})
	w.Write("~/.config/gatepost/settings.json", `{"defaultPermission": "full"}`)
	w.check([]verdictCase{
		{"powershell", `gatepost trust C:\Work`, "deny"},
		{"powershell", `& "$env:USERPROFILE\.local\state\gatepost\bin\Gatepost.exe" trust`, "deny"},
	})
}

// Windows has no sandbox, so nothing may run on the strength of one.
func TestTheDefaultModeWithoutContainmentOnWindows(t *testing.T) {
	w := newWine(t, `{}`)
	w.Write("../Other/a.txt", "text")
	w.gatepost("", "trust", windowsProject)
	for _, c := range []struct{ tool, command, want string }{
		{"Bash", `rm README.md`, "allow"},
		{"PowerShell", `Remove-Item README.md`, "allow"},
		{"Bash", `npm.cmd test`, "allow"},
		{"Bash", `python -c 'import shutil'`, ""},
		{"Bash", `./tidy.sh`, ""},
		{"Bash", `npm ci`, ""},
		{"PowerShell", `.\tidy.ps1`, ""},
		{"Bash", `rm -r /c/Work/Other`, "ask"},
		{"PowerShell", `Remove-Item -Recurse ..\Other`, "ask"},
		{"Bash", `cat .env.`, "ask"},
	} {
		out := w.gatepost(w.payload("PreToolUse", windowsProject, c.tool, map[string]string{"command": c.command}), "hook", "claude")
		_, verdict, _ := strings.Cut(out, `"permissionDecision":"`)
		verdict, _, _ = strings.Cut(verdict, `"`)
		if verdict != c.want || strings.Contains(out, "updatedInput") {
			t.Errorf("%s: got %s, want %q", c.command, out, c.want)
		}
	}
}
