package policy

import (
	"gatepost/policy/rules"
)

// toolClass is the kind of tool, as the modes tell them apart.
type toolClass uint8

const (
	readTool toolClass = iota
	writeTool
	commandTool
	webTool
	otherTool
)

func classOf(tool string) toolClass {
	switch tool {
	case Read, List, Search, Skill, Agent, History:
		return readTool
	case Write, Edit, Patch, Delete:
		return writeTool
	case Shell:
		return commandTool
	case WebFetch, WebSearch:
		return webTool
	}
	return otherTool
}

// ruleGroup is the name that rules use for a tool and its kin.
func ruleGroup(tool string) string {
	switch tool {
	case Read, List, Search:
		return rules.Read
	case Write, Edit, Patch, Delete:
		return rules.Edit
	}
	return rules.ToolName(tool)
}
