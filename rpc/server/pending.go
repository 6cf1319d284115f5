package server

import (
	"gatepost/rpc/wire"
	"gatepost/workspace/settings"
)

// Stand-ins for parts of the policy package that have yet to land.

func policyModes() []string {
	return []string{"plan", "ask", "edits", "smart", "auto", "auto-plus", "full"}
}
func policyDescribeMode(string) string                     { return "" }
func policyParseMode(string) (string, bool)                { return "", false }
func policyProblems(*settings.Snapshot) []settings.Problem { return nil }
func presetOptions() []wire.Option                         { return nil }
