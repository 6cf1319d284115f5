package doctor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/cmd/gatepost/internal/doctor"
	"gatepost/workspace/fixture"
)

func TestEachFaultIsNamedWithAFix(t *testing.T) {
	for _, c := range []struct {
		agent, file, text string
		level             doctor.Level
		want              string
	}{
		{"claude", "", "", doctor.Note, "No call has been seen"},
		{"claude", "~/.claude/settings.json", `{}`, doctor.Fault, "not registered"},
		{"claude", "~/.claude/settings.json", `{`, doctor.Fault, "not valid JSON"},
		{"claude", ".claude/settings.json", `{"disableAllHooks": true}`, doctor.Fault, "disableAllHooks"},
		{"claude", "~/.local/state/gatepost/bin/gatepost", "#!/bin/sh\n", doctor.Note, "not this build"},
		{"claude", "~/.claude/settings.json", `{"hooks": {"PreToolUse": [{"hooks": [{"command": "/gone/gatepost hook claude"}]}]}}`, doctor.Fault, "is missing"},
		{"codex", "", "", doctor.Fault, "not trusted and enabled"},
		{"codex", ".codex/config.toml", "[features]\nhooks = false\n", doctor.Fault, "features.hooks"},
		{"codex", "~/.config/gatepost/settings.json", `{"sandbox": {"mode": "read-only"}}`, doctor.Fault, "inside Codex's own"},
		{"gemini", "", "", doctor.Fault, "does not trust"},
		{"gemini", ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, doctor.Fault, "hooksConfig.enabled"},
		{"gemini", "~/.gemini/settings.json", `{"hooks": {"BeforeTool": [{"hooks": [{"command": "gatepost hook gemini", "timeout": 900}]}]}}`, doctor.Fault, "timeout of 15 minutes"},
		{"copilot", ".github/copilot/settings.json", `{"disableAllHooks": true}`, doctor.Fault, "disableAllHooks"},
		{"vscode", "", "", doctor.Note, "Redaction is not enforced"},
		{"cursor", "~/.config/gatepost/settings.json", `{"permission": `, doctor.Fault, "settings.json:1"},
		{"opencode", "~/.config/gatepost/settings.json", `{"defaultPermision": "ask"}`, doctor.Note, "defaultPermission"},
		{"opencode", "AGENTS.md", "@include missing.md\n", "", "missing.md"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Run("", "trust", w.Root)
			w.Run("", "install", c.agent)
			if c.file != "" {
				w.Write(c.file, c.text)
			}
			result, found := w.Run("", "doctor", "--json", c.agent), false
			var report doctor.Report
			if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
				t.Fatalf("%v: %+v", err, result)
			}
			for _, section := range report.Sections {
				for _, check := range section.Checks {
					found = found || strings.Contains(check.Text, c.want) && (c.level == "" || check.Level == c.level)
					if check.Level == doctor.Fault && check.Fix == "" {
						t.Errorf("no fix for %q", check.Text)
					}
				}
			}
			if !found || c.level != "" && (result.Code == 1) != (c.level == doctor.Fault) {
				t.Errorf("status %d:\n%s", result.Code, result.Stdout)
			}
		})
	}
}

func TestASoundSetUpHasNoFault(t *testing.T) {
	w := fixture.New(t)
	if got := w.Run("", "doctor"); got.Code != 1 || !strings.Contains(got.Stdout, "No agent goes through") {
		t.Errorf("before install: %+v", got)
	}
	w.Write("~/.gemini/trustedFolders.json", `{"`+filepath.Join(w.Base, "other")+`": "TRUST_PARENT"}`)
	w.Run("", "install", "claude", "gemini")
	payload, err := os.ReadFile("../../../../testdata/payloads/claude/PreToolUse-Glob.json")
	if err != nil {
		t.Fatal(err)
	}
	w.Run(strings.ReplaceAll(string(payload), "/workspace", w.Root), "hook", "claude")
	if got := w.Run("", "doctor"); got.Code != 0 || strings.Count(got.Stdout, "The last call was seen") != 1 {
		t.Errorf("after install: %+v", got)
	}
}
