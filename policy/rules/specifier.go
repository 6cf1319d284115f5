package rules

import (
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Narrowing returns the rules of a sub-agent that has only some tools, unless
// only is nil, and lacks others. Both lists hold specifiers such as "Read" and
// "Bash(git add:*)".
func Narrowing(only, not []string, dirs file.Dirs) *Set {
	layer := settings.Layer{File: "the sub-agent's file"}
	if only != nil {
		layer.Permission = append([]settings.Entry{{Tool: "*", Pattern: "*", Action: "deny"}}, entries(only, "")...)
	}
	layer.Permission = append(layer.Permission, entries(not, "deny")...)
	return Compile([]settings.Layer{layer}, dirs)
}

// Granting returns the rules for a skill's allowed-tools.
func Granting(specifiers []string, dirs file.Dirs) *Set {
	return Compile([]settings.Layer{{File: "the skill's allowed-tools", Permission: entries(specifiers, "allow")}}, dirs)
}

func entries(specifiers []string, action string) (list []settings.Entry) {
	for _, specifier := range specifiers {
		tool, pattern, limited := strings.Cut(strings.TrimSuffix(strings.TrimSpace(specifier), ")"), "(")
		if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
			pattern = prefix + " *"
		} else if !limited {
			pattern = "*"
		}
		if name, ok := strings.CutPrefix(tool, "mcp__"); ok {
			server, name, named := strings.Cut(name, "__")
			tool, pattern = "mcp", server+":"+name
			if !named {
				pattern += "*"
			}
		} else if tool == "MultiEdit" || tool == "NotebookEdit" {
			tool = Edit
		}
		list = append(list, settings.Entry{Tool: tool, Pattern: pattern, Action: action})
	}
	return list
}
