package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

// settingsStep runs gatepost, and wants that status and that text in its output.
func settingsStep(t *testing.T, w *fixture.World, code int, want string, args ...string) string {
	t.Helper()
	r := w.Run("", args...)
	if r.Code != code || !strings.Contains(r.Stdout+r.Stderr, want) {
		t.Fatalf("gatepost %q: want status %d and %q, got %+v", args, code, want, r)
	}
	return r.Stdout + r.Stderr
}

func TestTrustCommands(t *testing.T) {
	w := fixture.New(t)
	w.Write(".gatepost/settings.json", `{"presets": ["git-local"], "permissionAllow": ["\u001b[2J\u202e"]}`)
	settingsStep(t, w, 0, "No folder is trusted", "trust", "list")
	settingsStep(t, w, 1, "no folder", "trust", "missing")
	settingsStep(t, w, 1, "cannot be trusted", "trust", "/")
	settingsStep(t, w, 1, "is not trusted", "trust", "accept", "--yes")
	settingsStep(t, w, 0, "gatepost trust accept", "trust")
	settingsStep(t, w, 0, "trusted    you     "+w.Root, "trust", "list")
	if out := settingsStep(t, w, 1, `+    "git-local"`, "trust", "accept"); strings.ContainsAny(out, "\x1b\u202e") {
		t.Errorf("the project's text reached the terminal: %q", out)
	}
	settingsStep(t, w, 1, "", "config", "get", "presets")
	settingsStep(t, w, 0, "Accepted", "trust", "accept", "--yes")
	settingsStep(t, w, 0, "git-local", "config", "get", "presets")
	settingsStep(t, w, 1, "trusted as part of", "trust", "revoke", ".gatepost")
	settingsStep(t, w, 0, "Revoked", "trust", "revoke", w.Root)
	settingsStep(t, w, 0, "gatepost trust accept", "trust", ".")
	settingsStep(t, w, 1, "", "config", "get", "presets")
}

func TestConfigCommands(t *testing.T) {
	w := fixture.New(t)
	settingsStep(t, w, 0, "reversible\n", "config", "get", "defaultPermission")
	for _, args := range [][]string{
		{"defaultPermission", "ask"}, {"presets", "git-local"}, {"--add", "presets", "github-read"}, {"permission.read.*.log", "deny"},
		{"approvalTimeout", "30"}, {"tools.webfetch", "false"}, {"secrets.words", "hunter22"}, {"shellEnvironment.set.CI", "1"},
		{"--add", "rules", `{"tool": "bash", "action": "deny", "command": "login hunter22"}`}, {"--project", "defaultPermission", "plan"},
	} {
		settingsStep(t, w, 0, "Saved", append([]string{"config", "set"}, args...)...)
	}
	settingsStep(t, w, 0, "plan\n", "config", "get", "defaultPermission")
	settingsStep(t, w, 0, "ask\n", "config", "get", "defaultPermission", "--root", w.Dirs.Temp)
	settingsStep(t, w, 0, "git-local\ngithub-read\n", "config", "get", "presets")
	settingsStep(t, w, 0, "deny\n", "config", "get", "permission.read.*.log")
	out := settingsStep(t, w, 0, "user "+w.Dirs.Settings()+":4", "config", "show")
	out += settingsStep(t, w, 0, `{"key":"tools.webfetch","value":false,"source":"user"`, "config", "show", "--json")
	if strings.Contains(out, "hunter22") {
		t.Errorf("a secret is shown:\n%s", out)
	}
	settingsStep(t, w, 0, "Removed", "config", "unset", "--project", "defaultPermission")
	settingsStep(t, w, 0, "ask\n", "config", "get", "defaultPermission")
	settingsStep(t, w, 0, `"$schema"`, "config", "schema")

	before, _ := os.ReadFile(w.Dirs.Settings())
	settingsStep(t, w, 1, `did you mean "sandbox.mode"`, "config", "set", "sandbox.mod", "off")
	settingsStep(t, w, 1, "must be one of", "config", "set", "sandbox.mode", "on")
	settingsStep(t, w, 1, "root of the file system", "config", "set", "additionalDirectories", "/")
	settingsStep(t, w, 1, "mode", "config", "set", "defaultPermission", "smrat")
	settingsStep(t, w, 1, "preset", "config", "set", "--add", "presets", "git-locl")
	settingsStep(t, w, 1, "action", "config", "set", "permission.bash", "dney")
	settingsStep(t, w, 1, "not found", "config", "unset", "loginShell")
	for _, args := range [][]string{{"config", "set", "defaultPermission", "full"}, {"config", "unset", "rules"}, {"trust"}, {"trust", "accept", "-y"}} {
		cmd := w.Command(fixture.Binary(t), args...)
		cmd.Env = append(cmd.Env, agent.ShellVariable+"="+agent.ShellValue(w.Dirs))
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "agent") {
			t.Errorf("an agent ran %q: %s", args, out)
		}
	}
	if after, _ := os.ReadFile(w.Dirs.Settings()); string(after) != string(before) {
		t.Errorf("a refused change was saved:\n%s", after)
	}
}

func TestStrictConfig(t *testing.T) {
	w := fixture.New(t)
	settingsStep(t, w, 0, "No folder", "--strict-config", "trust", "list")
	w.Write(".gatepost/settings.json", "{\n\"presetz\": []}")
	settingsStep(t, w, 0, "No folder", "trust", "list")
	if out := settingsStep(t, w, 78, `settings.json:2: unknown key "presetz"`, "--strict-config", "trust", "list"); strings.Contains(out, "No folder") {
		t.Error("the command ran")
	}
}

func TestSavingFailsCleanlyOnAFullOrReadOnlyDisk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's mount namespaces")
	}
	bwrap := fixture.Need(t, "bwrap")
	w := fixture.New(t)
	const text = `{"defaultPermission": "plan"}`
	w.Write(w.Dirs.Settings(), text)
	w.Write("settings.json", text)
	const try = `"$0" config set defaultPermission ask; "$0" trust; "$0" config get defaultPermission; cat ~/.config/gatepost/*`
	for cause, args := range map[string][]string{
		"read-only file system": {"--ro-bind", w.Dirs.Home, w.Dirs.Home, "sh", "-c", try},
		"no space left on device": {"--size", "65536", "--tmpfs", w.Dirs.Home, "sh", "-c",
			"mkdir -p ~/.config/gatepost; cp settings.json ~/.config/gatepost; head -c 100000 /dev/zero >~/filler 2>/dev/null; " + try},
	} {
		args = append(append([]string{"--bind", "/", "/", "--dev", "/dev"}, args...), fixture.Binary(t))
		out, _ := w.Command(bwrap, args...).CombinedOutput()
		if got := string(out); strings.Count(got, cause) != 2 || strings.Contains(got, "Saved") || strings.Contains(got, "Trusted") || !strings.HasSuffix(got, "plan\n"+text) {
			t.Errorf("%s:\n%s", cause, got)
		}
	}
}

func TestEverySettingsChangeIsLogged(t *testing.T) {
	w := fixture.New(t)
	w.Write("~/.claude/settings.json", `{"permissions": {"deny": ["Bash(make release)"]}}`)
	settingsStep(t, w, 0, "Saved", "config", "set", "secrets.words", "plain-words-4711")
	settingsStep(t, w, 0, "Saved", "config", "set", "permission.bash.login plain-words-4711", "deny")
	settingsStep(t, w, 0, "Saved", "config", "set", "defaultPermission", "ask")
	settingsStep(t, w, 0, "Removed", "config", "unset", "defaultPermission")
	settingsStep(t, w, 1, "not found", "config", "unset", "presets")
	settingsStep(t, w, 0, "Saved", "import", "--yes")
	for _, subject := range []string{"set secrets.words", "unset defaultPermission", "import from claude"} {
		settingsStep(t, w, 0, subject, "log")
	}
	if log := settingsStep(t, w, 0, "", "log", "--json"); strings.Contains(log, "4711") || strings.Contains(log, "presets") {
		t.Errorf("the log holds a secret, or a change that was refused:\n%s", log)
	}
}
