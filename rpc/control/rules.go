package control

import (
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// SaveRules adds rules to the user's settings, for one root or with none for all.
func (s *Session) SaveRules(root string, rules []settings.Rule) error {
	var records []state.Record
	for i := range rules {
		records = append(records, state.Record{Event: state.EventRuleSaved, Subject: ruleLabel(&rules[i]), Reason: reach(root)})
	}
	return s.writeSettings(settings.AddRules(root, rules...), records...)
}

func ruleLabel(rule *settings.Rule) string { return rule.Action + " " + approval.RuleCovers(rule) }

func reach(root string) string {
	if root == "" {
		return "Everywhere"
	}
	return "In " + root
}

// listedRule is a row of Rules. Only the user's own entries of "rules" have a rule.
type listedRule struct {
	wire.Item
	root string
	rule *settings.Rule
}

func (s *Session) rules() (rows []listedRule) {
	for _, layer := range s.View.Settings.Layers {
		root, group := "", "Everywhere"
		switch layer.Kind {
		case settings.Saved:
			root, group = s.View.Root, reach(s.View.Root)
		case settings.Project:
			group = "Project file " + layer.File
		case settings.Managed:
			group = "Managed by your administrator"
		}
		add := func(label, detail string, line int) *listedRule {
			rows = append(rows, listedRule{root: root, Item: wire.Item{
				ID:    file.DigestList(string(layer.Kind), layer.File, root, label, detail)[:8],
				Label: s.show(label), Detail: s.show(detail), Group: s.show(group), URI: string(uri.File(layer.File)), Line: line,
			}})
			return &rows[len(rows)-1]
		}
		for i := range layer.Rules {
			rule := &layer.Rules[i]
			row := add(ruleLabel(rule), rule.Reason, rule.Line)
			if (layer.Kind == settings.User || layer.Kind == settings.Saved) && !rule.Unreadable {
				row.rule, row.Removable = rule, true
			}
		}
		for _, entry := range slices.Concat(layer.Tools, layer.Permission) {
			if entry.Action != "" {
				add(entry.Action+" "+strings.TrimSuffix(entry.Tool+" "+entry.Pattern, " *"), "", entry.Line)
			}
		}
	}
	return rows
}

// Rules lists the rules in force: in the window's roots, or without one in dir.
func (c *Control) Rules(dir string) ([]wire.Item, error) {
	places, err := c.places(dir)
	items, seen := []wire.Item{}, map[wire.Item]bool{}
	for _, session := range places {
		for _, row := range session.rules() {
			if !seen[row.Item] {
				items, seen[row.Item] = append(items, row.Item), true
			}
		}
	}
	return items, err
}

// RemoveRule removes the rule that Rules lists under id from the user's settings.
func (c *Control) RemoveRule(dir, id string) (wire.Outcome, error) {
	places, err := c.places(dir)
	if err != nil {
		return wire.Outcome{}, err
	}
	for _, session := range places {
		for _, row := range session.rules() {
			if row.ID != id {
				continue
			}
			if row.rule == nil {
				return wire.Outcome{}, fmt.Errorf("that is no saved rule; edit line %d of %s instead", row.Line, uri.URI(row.URI).FsPath())
			}
			record := state.Record{Event: state.EventRuleRemoved, Subject: row.Label, Reason: reach(row.root)}
			if err := session.writeSettings(settings.RemoveRule(row.root, *row.rule), record); err != nil {
				return wire.Outcome{}, err
			}
			return wire.Outcome{Message: "Removed: " + row.Label + "."}, nil
		}
	}
	return wire.Outcome{}, fmt.Errorf("there is no rule %q here; `gatepost rules` lists them", id)
}
