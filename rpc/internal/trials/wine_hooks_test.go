//go:build unix

package trials

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/display"
	"gatepost/workspace/fixture"
)

// gateLine returns the command that an agent's hook file has for the event before a tool call.
func (w *wine) gateLine(hookFile, event string) (line string) {
	data, err := os.ReadFile(w.Path(hookFile))
	must(w.t, err)
	found := regexp.MustCompile(`(?s)"` + event + `":.*?"command": ?("(?:[^"\\]|\\.)*")`).FindSubmatch(data)
	if found == nil {
		w.t.Fatalf("%s has no %s hook: %s", hookFile, event, data)
	}
	must(w.t, json.Unmarshal(found[1], &line))
	return line
}

// linuxDrive makes a folder named C: in Base, where the installed program's path leads to a script that starts it in Wine.
func (w *wine) linuxDrive() {
	const installed = windowsHome + `\.local\state\gatepost\bin\gatepost.exe`
	w.Write(filepath.Join(w.Base, strings.ReplaceAll(installed, `\`, "/")), "#!/bin/sh\nexec wine "+display.ShellQuote(installed)+` "$@"`)
}

// inPowerShell runs a line as agents do. PowerShell has no drives on Linux, so it is told to find programs of C: in base.
func (w *wine) inPowerShell(base, line, stdin string) fixture.Result {
	mount := `$ExecutionContext.InvokeCommand.CommandNotFoundAction = { param($name, $lookup)
		if ($name -like 'C:/*') { $lookup.Command = Get-Command ('` + base + `/' + $name) -ErrorAction Ignore } }; `
	cmd := w.command(stdin, "pwsh", "-NoProfile", "-NonInteractive", "-Command", mount+line)
	cmd.Env = append(cmd.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return w.result(cmd)
}

func TestInstalledHooksRunInPowerShellOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	w.gatepost("", "trust", windowsProject)
	w.gatepost("", "install", "--yes", "claude", "codex", "gemini", "copilot", "cursor", "vscode")
	w.linuxDrive()
	const own = windowsHome + `\.config\gatepost\settings.json`
	for _, c := range []struct{ hookFile, event, payload string }{
		{"~/.codex/hooks.json", "PreToolUse", w.payload("PreToolUse", windowsProject, "apply_patch",
			map[string]string{"command": "*** Begin Patch\n*** Delete File: " + own + "\n*** End Patch"})},
		{"~/.gemini/settings.json", "BeforeTool", w.payload("BeforeTool", windowsProject, "write_file", map[string]string{"file_path": own})},
		{"~/.copilot/hooks/gatepost.json", "preToolUse", w.encode(map[string]any{
			"sessionId": "s", "cwd": windowsProject, "toolName": "create", "toolArgs": map[string]string{"path": own},
		})},
		{"~/.copilot/hooks/gatepost-vscode.json", "PreToolUse", w.payload("PreToolUse", windowsProject, "create_file", map[string]string{"filePath": own})},
	} {
		line := w.gateLine(c.hookFile, c.event)
		if got := w.inPowerShell(w.Base, line, c.payload); got.Code != 0 || !strings.Contains(got.Stdout, `"deny"`) || !strings.Contains(got.Stdout, "Gatepost's own") {
			t.Errorf("%s\ngave %+v", line, got)
		}
	}

	line := w.gateLine("~/.copilot/hooks/gatepost-vscode.json", "PreToolUse")
	if got := w.inPowerShell(w.Base, line, "not JSON"); got.Code != 2 || !strings.Contains(got.Stderr, "cannot be read") {
		t.Errorf("an unreadable payload gave %+v", got)
	}
	if got := w.inPowerShell(w.Dirs.Temp, line, "{}"); got.Code != 2 {
		t.Errorf("a missing program gave %+v", got)
	}

	// Claude Code runs its hook in Git Bash, or without that in PowerShell.
	line = w.gateLine("~/.claude/settings.json", "PreToolUse")
	payload := w.payload("PreToolUse", windowsProject, "Write", map[string]string{"file_path": own})
	inBash := w.command(payload, "bash", "-c", line)
	inBash.Dir = w.Base
	for _, got := range []fixture.Result{w.result(inBash), w.inPowerShell(w.Base, line, payload)} {
		if got.Code != 0 || !strings.Contains(got.Stdout, "Gatepost's own") {
			t.Errorf("%s\ngave %+v", line, got)
		}
	}

	// Cursor pipes a file into the line, in an encoding that starts with a byte order mark.
	input := w.Write(filepath.Join(w.Base, "payload.json"), "\ufeff\ufeff"+w.encode(map[string]any{
		"hook_event_name": "preToolUse", "cursor_version": "2", "conversation_id": "s", "workspace_roots": []string{"/c:/Work/My App"},
		"tool_name": "Write", "tool_input": map[string]string{"file_path": `c:\Work\My App\new.txt`, "content": "x"},
	}))
	line = "$OutputEncoding = [Text.Encoding]::UTF8; Get-Content -LiteralPath '" + input + "' -Raw | & { $input | " + w.gateLine("~/.cursor/hooks.json", "preToolUse") + " }"
	if got := w.inPowerShell(w.Base, line, ""); got.Code != 0 || !strings.Contains(got.Stdout, `"permission":"allow"`) {
		t.Errorf("%s\ngave %+v", line, got)
	}

	w.expectNoLeftovers()
	w.gatepost("", "uninstall", "--yes")
	if _, err := os.Stat(w.Path("~/.copilot/hooks/gatepost-vscode.json")); err == nil {
		t.Error("uninstall did not find its own line")
	}
}

func (w *wine) expectNoLeftovers() {
	w.t.Helper()
	must(w.t, filepath.WalkDir(w.Dirs.Home, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".lock") || strings.HasSuffix(path, ".tmp") {
			w.t.Errorf("%s is left", path)
		}
		return err
	}))
}

func TestWritersAtOnceOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	const writers = 8
	var group sync.WaitGroup
	for i := range writers {
		w.Write(fmt.Sprintf("../p%d/a", i), "")
		group.Go(func() { w.gatepost("", "trust", fmt.Sprintf(`C:\Work\p%d`, i)) })
	}
	group.Wait()
	stored, err := os.ReadFile(w.Path("~/.local/state/gatepost/trust.json"))
	if err != nil || strings.Count(string(stored), `"user"`) != writers {
		t.Errorf("stored %s, %v", stored, err)
	}
	w.expectNoLeftovers()
}

func TestAnAgentsCommandCannotTrustOnWindows(t *testing.T) {
	w := newWine(t, smartSettings)
	shell, err := os.ReadFile(w.onLinux(`C:\windows\system32\cmd.exe`))
	must(t, err)
	w.Write("../gemini.exe", string(shell))
	w.Write("start.json", w.payload("SessionStart", windowsProject, "", nil))
	hookThenTrust := "cmd /c " + windowsProgram + " hook gemini <start.json & cmd /c " + windowsProgram + " trust ."
	if got := w.result(w.command("", "wine", `C:\Work\gemini.exe`, "/c", hookThenTrust)); !strings.Contains(got.Stderr, "descends from the agent") {
		t.Errorf("got %+v", got)
	}
}

func TestUndoOnWindows(t *testing.T) {
	w := newWine(t, `{"defaultPermission": "full"}`)
	w.gatepost("", "trust", windowsProject)
	original := map[string]string{"notes/a.txt": "one\r\n", "notes/deep/b.txt": strings.Repeat("large", 100_000), "Keep.txt": "kept", "same.txt": "old"}
	for name, text := range original {
		w.Write(name, text)
	}
	// call reports a command to the hook, and does for it what Git Bash would.
	call := func(command string, run func()) {
		input := map[string]string{"command": command}
		if out := w.gatepost(w.payload("PreToolUse", `c:\work\my app`, "Bash", input), "hook", "claude"); !strings.Contains(out, `"allow"`) {
			t.Fatalf("%s: %s", command, out)
		}
		run()
		w.gatepost(w.payload("PostToolUse", `c:\work\my app`, "Bash", input), "hook", "claude")
	}
	call(`rm -r '/c/work/my app/NOTES'`, func() { must(t, os.RemoveAll(w.Path("notes"))) })
	call(`python tidy.py`, func() {
		must(t, os.Rename(w.Path("Keep.txt"), w.Path("keep.txt")))
		w.Write("made/new.txt", "new")
		// Windows' copy keeps the time of modification.
		before, err := os.Stat(w.Path("same.txt"))
		must(t, err)
		must(t, os.Chtimes(w.Write("same.txt", "new"), before.ModTime(), before.ModTime()))
	})
	if out := w.gatepost("", "changes"); !strings.Contains(out, "tidy.py") || !strings.Contains(out, "rm -r") {
		t.Errorf("changes printed %s", out)
	}
	w.gatepost("", "undo", "--yes")
	w.gatepost("", "undo", "--yes", "notes/")
	for name, want := range original {
		if got, err := os.ReadFile(w.Path(name)); string(got) != want {
			t.Errorf("%s holds %.20q, %v", name, got, err)
		}
	}
	for _, name := range []string{"made", "keep.txt"} {
		if _, err := os.Stat(w.Path(name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	w.gatepost("", "redo", "--yes")
	if _, err := os.Stat(w.Path("notes")); err == nil {
		t.Error("redo did not remove the folder again")
	}
	w.expectNoLeftovers()
}
