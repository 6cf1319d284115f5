package policy_test

import (
	"strconv"
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/workspace/settings"
)

func TestTheSchemaOffersEveryPresetAndMode(t *testing.T) {
	for _, option := range append(policy.Presets(), policy.Modes()...) {
		if !strings.Contains(settings.Schema, strconv.Quote(option.Name)) {
			t.Errorf("%s is missing; add it in workspace/settings/generate_test.go, and run that test with -update", option.Name)
		}
	}
}
