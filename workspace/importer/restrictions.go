package importer

import (
	"slices"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Restrictions returns the ask and deny rules in an agent's own settings, for
// the user and the project at root, so that a hook can avoid overriding them.
// Each covers at least what the agent's rule does. A file that cannot be read
// gives a rule of each action for every tool.
func Restrictions(agent string, dirs file.Dirs, root string) []settings.Rule {
	i := slices.IndexFunc(registered, func(s *source) bool { return s.name == agent })
	if i < 0 || registered[i].readRestrictions == nil {
		return nil
	}
	s := source{files: registered[i].files, read: registered[i].readRestrictions}
	r := s.load(&Options{Dirs: dirs, Root: root, Trusted: true})
	if r.incomplete {
		return []settings.Rule{{Tool: "*", Action: ask}, {Tool: "*", Action: deny}}
	}
	var rules []settings.Rule
	for _, found := range r.rules {
		if found.Action != allow {
			rules = append(rules, found.Rule)
		}
	}
	return rules
}
