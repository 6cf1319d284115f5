package hook_test

import (
	"testing"

	"gatepost/workspace/agent"
)

func TestWhoIsDeferredTo(t *testing.T) {
	w := trusted(t, `{}`)
	// Pi and Cursor cannot be left to decide, and here have nobody to ask.
	for _, name := range agent.Names() {
		want := map[string]string{agent.Pi: "deny", agent.Cursor: "deny"}[name]
		if got := wordOf(w.Run(shellPayload(name, w.Root, name, "curl https://example.com"), "hook", name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestCodexKeepsThePromptsOfAUserWhoApprovesEachChange(t *testing.T) {
	for config, want := range map[string]string{
		`sandbox_mode = "workspace-write"`:                                    "allow",
		`sandbox_mode = "read-only"`:                                          "",
		"profile = 'careful'\nprofiles.careful.approval_policy = 'untrusted'": "",
	} {
		w := trusted(t, `{}`)
		w.Write("~/.codex/config.toml", config)
		if got := answer(w, agent.Codex, "PermissionRequest", "Bash", `{"command":"touch a"}`, ""); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}
