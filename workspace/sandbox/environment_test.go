package sandbox

import (
	"testing"

	"gatepost/workspace/settings"
)

// The digest is part of the fingerprints in the log, so its value must not change.
func TestEnvironmentDigestKeepsItsValue(t *testing.T) {
	got := EnvironmentDigest(settings.Default(), []string{"B=2", "PWD=/anywhere", "A=1"})
	if got != "3501a2202f2f3b48d9fad1217d4f438a" {
		t.Errorf("got %s", got)
	}
}
