package importer

import "gatepost/workspace/file"

// RulesReadable reports whether Restrictions could read all of an agent's settings.
func RulesReadable(agent string, dirs file.Dirs, root string) bool {
	_, complete := ownRules(agent, dirs, root)
	return complete
}
