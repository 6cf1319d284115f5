package gate

import (
	"errors"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/home"
	"gatepost/workspace/settings"
)

// Stand-ins for parts of other packages that have yet to land.

const maxDirectories = 20

var errPending = errors.New("not built yet")

type engineOffers struct {
	Grants       []policy.Grant
	Rules, Never []settings.Rule
}

type proposed struct {
	Lines []string
	Apply func() error
}

func secretFiles(*policy.Engine, *workspace.View) []string     { return nil }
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
func extraDirectory(home.Dirs, string) (string, error)        { return "", errPending }
func propose(*workspace.Workspace, string) (*proposed, error) { return nil, errPending }

type settingsEdit struct{}

func addRules(string, ...settings.Rule) (e settingsEdit)    { return e }
func removeRule(string, settings.Rule) (e settingsEdit)     { return e }
func setSetting([]string, any) (e settingsEdit)             { return e }
func appendSetting([]string, any) (e settingsEdit)          { return e }
func editSettings(*workspace.Workspace, settingsEdit) error { return errPending }
