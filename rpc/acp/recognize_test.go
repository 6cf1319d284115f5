package acp

import "testing"

func TestAgentName(t *testing.T) {
	for given, want := range map[string]string{
		"@zed-industries/claude-code-acp": "claude",
		"GitHubCopilot":                   "copilot",
		"pi-acp":                          "pi",
		"rapid-api":                       "rapid-api",
	} {
		if got := agentName(given); got != want {
			t.Errorf("agentName(%q) = %q, want %q", given, got, want)
		}
	}
}
