package settings

import _ "embed" // for Schema

// Schema is the JSON Schema of settings files. A test generates it from keys.
//
//go:embed schema.json
var Schema string

// ToolNames lists the tools that rules know by name. The schema offers them.
func ToolNames() []string {
	return []string{
		"bash", "read", "edit", "webfetch", "external_directory", "doom_loop", "list", "search", "write", "patch", "delete", "websearch",
		"mcp", "skill", "agent", "history", "workspace_move", "schedule", "run_tests", "leave_sandbox", "sandbox_network", "sandbox_connect",
	}
}
