package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

// storedFormat is one kind of file that Gatepost keeps.
type storedFormat struct {
	glob   string // below the state directory
	sample string // in testdata/formats
	// A newer file makes the command say so. It is nil for a file that only saves work.
	tells func(formatUser) fixture.Result
}

var storedFormats = []storedFormat{
	{"../../../.config/gatepost/settings.json", "settings-1.jsonc", hookFor("Bash", `{"command":"ls"}`)},
	{"last-good/*.jsonc", "last-good-1.jsonc", nil},
	{"trust.json", "trust-1.json", commandOf("status")},
	{"accepted/*/*.json", "accepted-1.json", commandOf("trust", "accept", "--yes")},
	{"mcp-trust.json", "mcp-trust-1.json", hookFor("mcp__demo__echo", `{}`)},
	{"sessions/*.words.json", "sessions/0123456789abcdef0123.words.json", nil},
	{"sessions/*.denied.json", "sessions/0123456789abcdef0123.denied.json", nil},
	{"sessions/" + strings.Repeat("?", 20) + ".json", "sessions/0123456789abcdef0123.json", hookFor("Bash", `{"command":"ls"}`)},
	{"sessions/*.last", "sessions/0123456789abcdef0123.last", nil},
	{"log/*.jsonl", "log/2026-01-31T09.jsonl", commandOf("log")},
}

// formatVersion finds the version in each of those formats; it follows the first group.
var formatVersion = regexp.MustCompile(`("version": ?|"v":|settings, version |\A)1\b`)

type formatUser struct{ *fixture.World }

func (u formatUser) event(name, fields string) fixture.Result {
	return u.Run(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q,%s}`, name, u.Root, fields), "hook", "claude")
}

func hookFor(tool, input string) func(formatUser) fixture.Result {
	return func(u formatUser) fixture.Result {
		return u.event("PreToolUse", fmt.Sprintf(`"tool_name":%q,"tool_input":%s`, tool, input))
	}
}

func commandOf(args ...string) func(formatUser) fixture.Result {
	return func(u formatUser) fixture.Result { return u.Run("", args...) }
}

// usedHome has been through enough to hold each of storedFormats.
func usedHome(t *testing.T) formatUser {
	u := formatUser{fixture.New(t)}
	u.Write(u.Dirs.Settings(), `{"version": 1, "permission": {"bash": {"pwd": "deny"}}}`)
	u.Write(".gatepost/settings.json", `{"presets": ["git-local"]}`)
	u.Write(".mcp.json", `{"mcpServers": {"demo": {"command": "demo"}}}`)
	settingsStep(t, u.World, 0, "", "trust")
	settingsStep(t, u.World, 0, "Accepted", "trust", "accept", "--yes")
	settingsStep(t, u.World, 0, "", "mcp", "trust", "demo")
	u.event("UserPromptSubmit", `"prompt":"Publish the fix."`)
	settingsStep(t, u.World, 0, "", "mode", "auto-plus", "--session", "s")
	hookFor("Bash", `{"command":"git push"}`)(u)
	settingsStep(t, u.World, 0, "", "mode", "ask", "--session", "s")
	return u
}

// The index, undo's store, the windows, remote instructions and tickets are tested in their packages.
func TestEveryStoredFileHasAFormat(t *testing.T) {
	u := usedHome(t)
	err := fs.WalkDir(os.DirFS(u.Dirs.State), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(u.Dirs.State, name))
		isMark := strings.TrimSpace(string(data)) == ""
		if !isMark && !strings.HasPrefix(name, "undo/v1/") && !slices.ContainsFunc(storedFormats, func(f storedFormat) bool { ok, _ := path.Match(f.glob, name); return ok }) {
			t.Errorf("%s has no format", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestANewerFileIsKeptAndAllowsNothing(t *testing.T) {
	for _, format := range storedFormats {
		t.Run(path.Base(format.sample), func(t *testing.T) {
			t.Parallel()
			if sample, err := os.ReadFile("../../testdata/formats/" + format.sample); !formatVersion.Match(sample) {
				t.Errorf("no sample with a version: %v", err)
			}
			u, newer := usedHome(t), map[string]string{}
			files, _ := filepath.Glob(filepath.Join(u.Dirs.State, format.glob))
			for _, file := range files {
				data, _ := os.ReadFile(file)
				newer[file] = formatVersion.ReplaceAllString(string(data), "${1}2")
				if newer[file] == string(data) {
					t.Fatalf("%s has no version: %s", file, data)
				}
				u.Write(file, newer[file])
			}
			if len(files) == 0 {
				t.Fatal("no such file was written")
			}

			if format.tells != nil {
				if r := format.tells(u); !strings.Contains(r.Stdout+r.Stderr, "newer Gatepost") || strings.Contains(r.Stdout, `"allow"`) {
					t.Errorf("want a message that names the cause, got %+v", r)
				}
			}
			// A rule stops the first, and the session's mode the second.
			for _, line := range []string{"pwd", "touch notes.txt"} {
				if r := hookFor("Bash", `{"command":"`+line+`"}`)(u); !strings.Contains(r.Stdout, `"deny"`) && !strings.Contains(r.Stdout, `"ask"`) {
					t.Errorf("%s was not stopped: %+v", line, r)
				}
			}

			u.event("UserPromptSubmit", `"prompt":"Again."`)
			for _, args := range [][]string{
				{"config", "set", "approvalTimeout", "30"}, {"trust", u.Dirs.Temp}, {"mcp", "revoke", "demo"}, {"mode", "auto-plus", "--session", "s"},
			} {
				u.Run("", args...)
			}
			hookFor("Bash", `{"command":"git fetch"}`)(u)
			u.event("SessionEnd", `"reason":"other"`)
			for file, want := range newer {
				// Each line of the log has its own version, so the log may grow.
				data, _ := os.ReadFile(file)
				if got := string(data); got != want && (path.Ext(file) != ".jsonl" || !strings.HasPrefix(got, want)) {
					t.Errorf("%s became %q", file, got)
				}
			}
		})
	}
}
