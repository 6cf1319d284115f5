package importer

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/workspace/file"
)

var _ = register(&source{name: "vixl", order: 80, files: vixlFiles, read: readVixl})

func vixlFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(userFiles(dirs.Home, ".vixl/settings.json"), projectFiles(root, ".vixl/settings.json"))
}

// readVixl reads settings in which any deny wins.
func readVixl(r *reader, text string) error {
	var doc struct {
		Version     float64
		Level       string                                 `json:"agent.permissionLevel"`
		Globs       []string                               `json:"agent.autoApproveGlobs"`
		Permissions []struct{ Capability, Verdict string } `json:"agent.permissions"`
		Servers     []struct{ ServerID, Scope string }     `json:"agent.mcp.trust"`
		Sandbox     bool                                   `json:"agent.sandbox.enabled"`
		Network     string                                 `json:"agent.sandbox.network"`
		Trust       []any                                  `json:"workspace.trust"`
	}
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	r.entry = "version"
	if doc.Version > 1 {
		r.fail("it is newer than the format that Gatepost knows")
	}
	r.mode("agent.permissionLevel", doc.Level)
	for _, glob := range doc.Globs {
		r.entry = "agent.autoApproveGlobs " + glob
		r.narrow("it no longer covers deletes")
		r.list("autoApproveGlobs", true, glob)
	}
	for _, p := range doc.Permissions {
		r.entry = p.Verdict + " " + p.Capability
		action := r.action(p.Verdict)
		r.firm = action != allow
		r.vixlRule(action, p.Capability)
	}
	for _, server := range doc.Servers {
		r.entry, r.firm = "agent.mcp.trust "+server.ServerID, true
		if strings.EqualFold(server.Scope, "never") {
			r.addPattern("mcp", deny, server.ServerID+":*")
		} else {
			r.drop("its fingerprint leaves out the environment, so Gatepost asks at the first call")
		}
	}
	if doc.Sandbox || doc.Network != "" {
		r.sandbox("agent.sandbox")
	}
	r.entry = "workspace.trust"
	if len(doc.Trust) > 0 {
		r.drop("trust a folder with `gatepost trust`")
	}
	return nil
}

func (r *reader) vixlRule(action, capability string) {
	name, target, _ := strings.Cut(capability, ":")
	name = strings.ToLower(name)
	switch {
	case name == "fs.write" || name == "fs.delete":
		tool := map[string]string{"fs.write": "edit", "fs.delete": "edit/fs.delete"}[name]
		if target == "" {
			r.addPattern(tool, action, "*")
		} else if action == allow {
			r.glob(tool, action, literalGlob(target))
		} else {
			r.glob(tool, action, literalGlob(strings.TrimSuffix(target, "/"))+"/**")
		}
	case action == allow && strings.ContainsAny(target, "*?"):
		r.drop("its * or ? would become a wildcard")
	case name == "mcp" && strings.Contains(target, ":"):
		r.addPattern("mcp", action, target)
	case name == "mcp":
		r.addPattern("mcp", action, cmp.Or(target, "*")+":*")
	case name == "web.fetch":
		r.host(action, cmp.Or(target, "*"))
	case action == allow:
		r.drop("a Gatepost rule for it would cover more")
	case name == "shell":
		r.addPattern("bash", action, "*")
	case name == "shell.network":
		r.addPattern("sandbox_network", action, "*")
	case name == "shell.unsandboxed":
		r.addPattern("leave_sandbox", action, "*")
	case name == "workspace.move":
		r.addPattern("workspace_move", action, "*")
	case name == "git.commit":
		r.addPattern("bash", action, "git commit *")
	case name == "git.checkout":
		r.addPattern("bash", action, "git checkout *")
		r.addPattern("bash", action, "git switch *")
	case name == "git.branch_create":
		r.narrow("it now covers all of git branch")
		for _, pattern := range []string{"git branch *", "git checkout *-b*", "git switch *-c*"} {
			r.addPattern("bash", action, pattern)
		}
	default:
		r.fail("Gatepost does not know this capability")
	}
}
