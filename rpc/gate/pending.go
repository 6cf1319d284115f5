package gate

import (
	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/settings"
)

// Stand-ins for parts of other packages that have yet to land.

type engineOffers struct {
	Grants       []policy.Grant
	Rules, Never []settings.Rule
}

func hostAllowed(*policy.Engine, *workspace.View, string) bool { return true }
func madeScratch(*policy.Decision) []string                    { return nil }
func modeNames() []string {
	return []string{"plan", "ask", "edits", "smart", "auto", "auto-plus", "full"}
}
func parseMode(name string) (string, bool) { return name, true }
func offersOf(*policy.Engine, *policy.Call, *policy.Session, policy.Decision) (o engineOffers) {
	return o
}
func fingerprintOf(*policy.Engine, *policy.Call, *policy.Session, policy.Decision) (f policy.Fingerprint) {
	return f
}
func problems(*settings.Snapshot) []settings.Problem { return nil }
