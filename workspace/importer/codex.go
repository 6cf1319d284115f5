package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "codex", order: 20, files: codexFiles, read: readCodex, readRestrictions: readCodexPrompts})

func codexFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("codex", dirs.Home), "config.toml", "rules/*.rules"),
		projectFiles(root, ".codex/config.toml", ".codex/rules/*.rules"),
	)
}

// codexProfile holds the keys that a named profile can replace.
type codexProfile struct {
	ApprovalPolicy any    `toml:"approval_policy"`
	SandboxMode    string `toml:"sandbox_mode"`
}

func readCodex(r *reader, text string) error {
	if r.hasExtension(".rules") {
		return readCodexRules(r, text)
	}
	var doc struct {
		codexProfile
		Profile   string
		Profiles  map[string]codexProfile
		WebSearch any `toml:"web_search"`
		Workspace struct {
			WritableRoots []string `toml:"writable_roots"`
		} `toml:"sandbox_workspace_write"`
		DefaultPermissions string `toml:"default_permissions"`
		Permissions        map[string]any
		Servers            map[string]struct {
			Enabled  *[]string `toml:"enabled_tools"`
			Disabled []string  `toml:"disabled_tools"`
		} `toml:"mcp_servers"`
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	profile := doc.Profiles[doc.Profile]
	approval, sandbox := doc.ApprovalPolicy, strings.ToLower(cmp.Or(profile.SandboxMode, doc.SandboxMode))
	if profile.ApprovalPolicy != nil {
		approval = profile.ApprovalPolicy
	}
	policy, _ := approval.(string)
	r.mode("approval_policy", policy)
	if sandbox != "" {
		r.sandbox("sandbox_mode " + sandbox)
	}
	if sandbox == "workspace-write" {
		r.directories("writable_roots", doc.Workspace.WritableRoots)
	}
	r.firm = true
	r.entry = "web_search"
	if doc.WebSearch == "disabled" {
		r.addPattern("websearch", deny, "*")
	}
	if active, ok := doc.Permissions[doc.DefaultPermissions].(map[string]any); ok {
		r.codexPaths("", active["filesystem"])
		r.sandbox("default_permissions")
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Servers)) {
		r.entry = "mcp_servers." + name
		r.serverTools(name, doc.Servers[name].Enabled, doc.Servers[name].Disabled)
	}
	return nil
}

// codexPaths imports the paths that a permission profile hides.
func (r *reader) codexPaths(path string, access any) {
	if table, ok := access.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if key == ":workspace_roots" || key == ":project_roots" {
				r.codexPaths(".", table[key])
			} else if !strings.HasPrefix(key, ":") {
				r.codexPaths(filepath.ToSlash(filepath.Join(path, key)), table[key])
			}
		}
	} else {
		r.entry = "filesystem " + path
		if access == deny || access == "none" {
			for _, tool := range []string{"read", "edit"} {
				r.glob(tool, deny, strings.TrimPrefix(strings.TrimSuffix(path, "/**")+"/**", "./"))
			}
		}
	}
}

// readCodexRules reads prefix_rule calls, among which the strictest match wins.
func readCodexRules(r *reader, text string) error {
	calls, err := parseCalls(text)
	for _, c := range calls {
		if c.name == "host_executable" {
			continue // Gatepost's allow rules already hold only for a system directory
		}
		r.entry = fmt.Sprintf("line %d", c.line)
		prefixes, ok := alternatives(c.argument(0, "pattern"))
		if c.name != "prefix_rule" || !ok {
			r.fail("only prefix_rule calls with a list of words can be read")
			continue
		}
		action := allow
		if decision := c.argument(1, "decision"); decision != nil {
			name, _ := decision.(string)
			action = r.action(name)
		}
		r.firm = action != allow
		from := len(r.rules)
		for _, words := range prefixes {
			r.entry = action + " " + strings.Join(words, " ")
			r.words(action, words)
		}
		if reason, ok := c.keywords["justification"].(string); ok && r.firm {
			r.explain(from, reason)
		}
	}
	return err
}

// alternatives spells out a pattern whose elements are words or lists of words.
func alternatives(pattern any) ([][]string, bool) {
	elements, _ := pattern.([]any)
	prefixes := [][]string{nil}
	for _, element := range elements {
		words, ok := texts(element)
		if !ok || len(words) == 0 || len(words)*len(prefixes) > 256 {
			return nil, false
		}
		var longer [][]string
		for _, prefix := range prefixes {
			for _, word := range words {
				longer = append(longer, append(slices.Clone(prefix), word))
			}
		}
		prefixes = longer
	}
	return prefixes, len(elements) > 0
}

// readCodexPrompts reads the rules for commands, and the MCP tools that are set to prompt.
func readCodexPrompts(r *reader, text string) error {
	if r.hasExtension(".rules") {
		return readCodexRules(r, text)
	}
	var doc struct {
		Servers map[string]struct {
			Mode  string `toml:"default_tools_approval_mode"`
			Tools map[string]struct {
				Mode string `toml:"approval_mode"`
			}
		} `toml:"mcp_servers"`
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	prompts := func(mode string) bool { return !slices.Contains([]string{"", "auto", "approve"}, mode) }
	for name, server := range doc.Servers {
		if prompts(server.Mode) {
			r.addPattern("mcp", ask, name+":*")
		}
		for toolName, tool := range server.Tools {
			if prompts(tool.Mode) {
				r.addPattern("mcp", ask, name+":"+toolName)
			}
		}
	}
	return nil
}
