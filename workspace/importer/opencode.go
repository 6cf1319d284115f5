package importer

import (
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "opencode", order: 40, files: openCodeFiles, read: readOpenCode})

func openCodeFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("opencode", dirs.Home), "config.json", "opencode.json", "opencode.jsonc"),
		projectFiles(root, "opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
	)
}

// tables are the keys that hold rules, in OpenCode and in the tools derived from it. The last match wins.
type tables struct {
	Tools      object[bool]
	Permission shorthand[shorthand[string]]
}

func readOpenCode(r *reader, text string) error {
	var doc struct {
		tables
		Agent object[tables]
	}
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	// Files are merged key by key, so a later one's rows need not come last.
	for i, earlier := range r.rules {
		if len(doc.Permission.members) > 0 && earlier.root == r.root && earlier.Action != allow && !matchesAll(earlier.Rule) {
			r.rules[i].firm = true
		}
	}
	r.tables(doc.tables)
	for _, agent := range doc.Agent {
		if agent.key == "build" { // the one that sessions start with
			r.tables(agent.value)
		} else {
			r.entry = "agent." + agent.key
			if len(agent.value.Tools)+len(agent.value.Permission.members) > 0 {
				r.drop("it holds for that one agent, and its own program keeps enforcing it")
			}
		}
	}
	return nil
}

func (r *reader) tables(t tables) {
	for _, tool := range t.Tools {
		// true only makes a tool available again, so it asks.
		disablesMany := func(other member[bool]) bool { return !other.value && strings.Contains(other.key, "*") }
		r.entry = "tools." + tool.key
		if !tool.value {
			r.tableRule(tool.key, "*", deny)
		} else if slices.ContainsFunc(t.Tools, disablesMany) {
			r.tableRule(tool.key, "*", ask)
		}
	}
	for _, tool := range t.Permission.members {
		for _, row := range tool.value.members {
			r.entry = row.value + " " + tool.key + " " + row.key
			r.tableRule(tool.key, row.key, r.action(row.value))
		}
	}
}

func (r *reader) tableRule(tool, pattern, action string) {
	tool = strings.TrimSpace(tool)
	switch strings.ToLower(tool) {
	case "bash", "shell":
		r.command(action, pattern)
	case "*", "read", "edit", "webfetch", "websearch", "skill", "external_directory", "doom_loop":
		r.addPattern(strings.ToLower(tool), action, pattern)
	case "task":
		r.addPattern("agent", action, pattern)
	case "write":
		r.addPattern("edit/write", action, pattern)
	case "patch", "apply_patch", "multiedit":
		r.addPattern("edit/"+tool, action, pattern)
	case "glob", "grep", "list":
		if pattern == "*" || r.inexact(action, "what is searched for") {
			r.addPattern("read/"+tool, action, "*")
		}
	case "todowrite", "todoread", "question":
		r.drop("Gatepost leaves bookkeeping tools to the agent")
	default:
		if pattern != "*" && !r.inexact(action, "this tool's arguments") {
			return
		}
		if r.joinedMCPName(action, tool, agent.ServerNames(agent.Place{Dirs: r.Dirs, Agent: "opencode", Top: r.Root, Dir: r.Root})) {
			return
		}
		if action == allow {
			r.drop("Gatepost cannot tell which tool this is")
		} else {
			r.addPattern(tool, action, "*")
		}
	}
}
