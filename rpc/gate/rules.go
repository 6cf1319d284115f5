package gate

import (
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// saveRules adds rules to the user's settings, for one root or with none for all.
func (v *visit) saveRules(root string, rules []settings.Rule) error {
	if err := v.saveSetting(settings.AddRules(root, rules...)); err != nil {
		return err
	}
	for i := range rules {
		v.log(state.Record{Event: state.EventRuleSaved, By: byUser, Subject: v.clean(rules[i].Action + " " + ruleCovers(&rules[i])), Reason: reach(root)})
	}
	return nil
}

// saveSetting changes the user's settings, unless that would have no effect, as for a locked key.
func (v *visit) saveSetting(change settings.Change) error {
	file := v.ws.SettingsFile()
	vet := func(before, after string) error { return v.ws.Vet(file, before, after, policy.Problems) }
	if err := settings.Edit(file, settings.Vetted(change, vet)); err != nil {
		return err
	}
	v.ws.Invalidate()
	v.gate.Reloaded()
	return nil
}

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

// places returns a visit for each root of the window, or else for dir.
func (g *Gate) places(dir string) ([]*visit, error) {
	s, err := g.scope("")
	if err != nil {
		return nil, err
	}
	views := []*workspace.View{s.ws.At(dir)}
	for _, root := range views[0].Roots {
		if g.window != nil && root != views[0].Root {
			views = append(views, s.ws.At(root))
		}
	}
	var visits []*visit
	for _, view := range views {
		v := &visit{gate: g, scope: s, view: view}
		v.state.Root = view.Root
		visits = append(visits, v)
	}
	return visits, nil
}

func (v *visit) rules() (rows []listedRule) {
	for _, layer := range v.view.Settings.Layers {
		root, group := "", "Everywhere"
		switch layer.Kind {
		case settings.Saved:
			root, group = v.view.Root, reach(v.view.Root)
		case settings.Project:
			group = "Project file " + layer.File
		case settings.Managed:
			group = "Managed by your administrator"
		}
		add := func(label, detail string, line int) *listedRule {
			rows = append(rows, listedRule{root: root, Item: wire.Item{
				ID:    digest(string(layer.Kind), layer.File, root, label, detail)[:8],
				Label: v.line(label), Detail: v.line(detail), Group: v.line(group), URI: string(uri.File(layer.File)), Line: line,
			}})
			return &rows[len(rows)-1]
		}
		for i := range layer.Rules {
			rule := &layer.Rules[i]
			row := add(rule.Action+" "+ruleCovers(rule), rule.Reason, rule.Line)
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
func (g *Gate) Rules(dir string) ([]wire.Item, error) {
	places, err := g.places(dir)
	items, seen := []wire.Item{}, map[wire.Item]bool{}
	for _, v := range places {
		for _, row := range v.rules() {
			if !seen[row.Item] {
				items, seen[row.Item] = append(items, row.Item), true
			}
		}
	}
	return items, err
}

// RemoveRule removes the rule that Rules lists under id from the user's settings.
func (g *Gate) RemoveRule(dir, id string) (wire.Outcome, error) {
	places, err := g.places(dir)
	if err != nil {
		return wire.Outcome{}, err
	}
	for _, v := range places {
		for _, row := range v.rules() {
			if row.ID != id {
				continue
			}
			if row.rule == nil {
				return wire.Outcome{}, fmt.Errorf("that is no saved rule; edit line %d of %s instead", row.Line, uri.URI(row.URI).FsPath())
			}
			if err := v.saveSetting(settings.RemoveRule(row.root, *row.rule)); err != nil {
				return wire.Outcome{}, err
			}
			v.log(state.Record{Event: state.EventRuleRemoved, By: byUser, Subject: row.Label, Reason: reach(row.root)})
			return wire.Outcome{Message: "Removed: " + row.Label + "."}, nil
		}
	}
	return wire.Outcome{}, fmt.Errorf("there is no rule %q here; `gatepost rules` lists them", id)
}
