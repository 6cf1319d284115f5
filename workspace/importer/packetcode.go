package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "packetcode", order: 60, files: packetCodeFiles, read: readPacketCode})

func packetCodeFiles(dirs file.Dirs, _ string) []sourceFile {
	return userFiles(agent.FolderFromEnv("PACKETCODE_HOME", dirs.Home, ".packetcode"), "config.toml")
}

// readPacketCode reads a profile, then rules, then the older keys. Among rules
// a deny always wins; otherwise the last match does.
func readPacketCode(r *reader, text string) error {
	var doc struct {
		Behavior struct {
			TrustMode bool `toml:"trust_mode"`
		}
		Permissions struct {
			Profile, Default string
			Profiles         map[string]map[string]string
			Tools            map[string]string
			Rules            []struct {
				Tool, Action, Command, Reason string
				CommandPrefix                 []string `toml:"command_prefix"`
			}
		}
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	p := doc.Permissions
	const builtIn = "read_only readonly safe accept_edits edit workspace_write auto auto_accept automatic " +
		"bypass full trust trusted bypass_permissions ask balanced"
	if name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(p.Profile)), "-", "_"); name == "" || slices.Contains(strings.Fields(builtIn), name) {
		r.mode("profile", p.Profile)
	} else if table, ok := p.Profiles[p.Profile]; ok {
		r.packetCodeTable("profiles."+p.Profile, table)
	} else {
		r.entry = "profile " + p.Profile
		r.fail("no such profile is defined")
	}
	if doc.Behavior.TrustMode {
		r.mode("trust_mode", "true")
	}
	for i, rule := range p.Rules {
		r.entry = fmt.Sprintf("rule %d", i+1)
		action, from := r.action(rule.Action), len(r.rules)
		r.firm = action == deny
		switch shell := slices.Contains(packetCodeTools(rule.Tool), "bash") || rule.Tool == "*"; {
		case rule.Command == "" && len(rule.CommandPrefix) == 0:
			r.packetCodeRule(rule.Tool, action)
		case !shell:
			r.drop("only execute_command has a command, so it never matches")
		case rule.Command == "":
			r.words(action, rule.CommandPrefix)
		case action == allow && (strings.ContainsAny(rule.Command, "*?") || !strings.HasPrefix(rule.Command+" ", strings.Join(append(rule.CommandPrefix, ""), " "))):
			r.drop("Gatepost cannot match it exactly")
		default:
			r.command(action, rule.Command)
		}
		r.explain(from, rule.Reason)
	}
	if p.Default != "" {
		r.packetCodeTable("permissions", map[string]string{"default": p.Default})
	}
	r.packetCodeTable("tools", p.Tools)
	return nil
}

// packetCodeTable reads tools and their actions, the general before the specific.
func (r *reader) packetCodeTable(name string, table map[string]string) {
	const (
		everyTool = iota
		everyMCPTool
		someTools
		oneTool
	)
	rank := func(tool string) int {
		switch {
		case tool == "default" || tool == "*":
			return everyTool
		case tool == "mcp" || tool == "mcp:*":
			return everyMCPTool
		case strings.HasSuffix(tool, "*"):
			return someTools
		}
		return oneTool
	}
	for _, tool := range slices.SortedFunc(maps.Keys(table), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		r.entry = name + "." + tool
		action := r.action(table[tool])
		r.firm = action == deny && rank(tool) != everyTool
		switch rank(tool) {
		case everyTool:
			r.packetCodeRule("*", action)
		case everyMCPTool:
			r.packetCodeRule("mcp:*", action)
		default:
			r.packetCodeRule(tool, action)
		}
	}
}

// packetCodeTools returns Gatepost's names for the built-in tools that a pattern matches.
func packetCodeTools(pattern string) []string {
	var tools []string
	prefix, open := strings.CutSuffix(strings.ToLower(strings.TrimSpace(pattern)), "*")
	for _, t := range []member[string]{
		{"execute_command", "bash"}, {"read_file", "read"}, {"search_codebase", "read/search_codebase"}, {"list_directory", "read/list_directory"},
		{"write_file", "edit/write"}, {"patch_file", "edit/change"}, {"spawn_agent", "agent"}, {"fetch", "webfetch"},
	} {
		if t.key == prefix || open && strings.HasPrefix(t.key, prefix) {
			tools = append(tools, t.value)
		}
	}
	return tools
}

func (r *reader) packetCodeRule(pattern, action string) {
	if pattern == "*" || pattern == "" {
		r.addPattern("*", action, "*")
		return
	}
	tools := packetCodeTools(pattern)
	for _, tool := range tools {
		r.addPattern(tool, action, "*")
	}
	name, isMCP := strings.CutPrefix(pattern, "mcp:")
	switch {
	case isMCP || strings.Contains(name, "__"):
		r.addPattern("mcp", action, strings.Replace(name, "__", ":", 1))
	case action != allow && strings.HasSuffix(name, "*"):
		r.addPattern("mcp", action, strings.TrimRight(name, "_*")+"*")
	case len(tools) > 0:
	case action == allow:
		r.drop("Gatepost cannot tell which tool this is")
	default:
		r.addPattern(name, action, "*")
	}
}
