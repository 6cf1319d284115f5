package importer

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/workspace/settings"
)

// addTable saves rows as a permission table, unless that could change what a
// table already there decides. An allow's row only lifts the earlier ones:
// what it grants is saved as a rule, which can be marked as imported.
func (p *planner) addTable(root string, rows []rule) {
	var table object[object[string]]
	for _, r := range rows {
		i := slices.IndexFunc(table, func(m member[object[string]]) bool { return m.key == r.Tool })
		if i < 0 {
			i = len(table)
			table = append(table, member[object[string]]{key: r.Tool})
		}
		if r.Action == allow {
			r.Action = settings.NoOpinion
		}
		table[i].value = append(table[i].value, member[string]{cmp.Or(r.Pattern, "*"), r.Action})
	}
	saved := &p.layer(root).Permission.members
	for _, tool := range table {
		for _, old := range *saved {
			if old.key == tool.key || tool.key == "*" || strings.ContainsAny(old.key, "*?") {
				return
			}
		}
	}
	for _, tool := range table {
		*saved = append(*saved, member[shorthand[string]]{tool.key, shorthand[string]{tool.value}})
		p.plan.edits = append(p.plan.edits, settings.Set(settings.In(root, "permission", tool.key), tool.value))
		for _, row := range tool.value {
			text := describe(settings.Rule{Tool: tool.key, Action: row.value, Pattern: row.key})
			p.additions = append(p.additions, Addition{root, "permission", text})
		}
	}
}

// addRules saves those of a source's rules that belong to root, unless they are
// there already or a stricter one overrules them.
func (p *planner) addRules(root string, all []rule) {
	var own []int
	for i, r := range all {
		if r.root == root {
			own = append(own, i)
		}
	}
	slices.SortStableFunc(own, func(a, b int) int { return severity(all[b].Action) - severity(all[a].Action) })
	saved := p.layer(root)
	rows := saved.rows()
	var added []settings.Rule
	for _, i := range own {
		r := all[i]
		p.origin = r.origin
		same := func(old settings.Rule) bool { return old.Action == r.Action && sameMatch(old, r.Rule) }
		if r.liftsOnly || slices.ContainsFunc(saved.Rules, same) || !r.firm && slices.ContainsFunc(rows, same) {
			continue
		}
		stricter := p.stricter(r)
		if at := slices.IndexFunc(stricter, func(other settings.Rule) bool { return p.Subsumes(other, r.Rule) }); at >= 0 {
			p.drop("it would have no effect: " + describe(stricter[at]) + " wins wherever it matches")
			continue
		}
		for _, earlier := range all[:i] {
			if r.excepts(earlier) && slices.ContainsFunc(stricter, func(other settings.Rule) bool { return sameMatch(other, earlier.Rule) }) {
				p.narrow("it is no exception to " + describe(earlier.Rule) + ", which wins where both match")
				break
			}
		}
		if r.Action == allow && r.Tool == "edit" && r.Pattern == "" && cmp.Or(r.PathGlob, "**") == "**" {
			p.list("autoApproveGlobs", true, "**") // a rule would hold in untrusted folders too
			continue
		}
		saved.Rules = append(saved.Rules, r.Rule)
		added = append(added, r.Rule)
		p.additions = append(p.additions, Addition{root, "rules", describe(r.Rule)})
	}
	if len(added) > 0 {
		p.plan.edits = append(p.plan.edits, settings.AddRules(root, added...))
	}
}

// stricter returns the saved and planned rules that win over r where both match.
// A table's row is not among them if a later row lifts it for some of r's calls.
func (p *planner) stricter(r rule) (found []settings.Rule) {
	wins := func(other settings.Rule) bool {
		return severity(other.Action) > severity(r.Action) && overlap(other, r.Rule)
	}
	for _, root := range slices.Compact([]string{"", r.root}) {
		for _, other := range p.layer(root).Rules {
			if wins(other) {
				found = append(found, other)
			}
		}
		for _, row := range slices.Backward(p.layer(root).rows()) {
			if wins(row) {
				found = append(found, row)
			} else if overlap(row, r.Rule) {
				break
			}
		}
	}
	return found
}

// rows returns the layer's permission table in order, with "" for the pattern *.
func (l *layer) rows() (rows []settings.Rule) {
	for _, tool := range l.Permission.members {
		for _, row := range tool.value.members {
			if row.key == "*" {
				row.key = ""
			}
			rows = append(rows, settings.Rule{Tool: tool.key, Action: row.value, Pattern: row.key})
		}
	}
	return rows
}
