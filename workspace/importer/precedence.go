package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/settings"
)

// maxRules bounds the work of comparing each rule with the others.
const maxRules = 5_000

// placeRules saves a source's rules. Among Gatepost's rules the strictest match
// wins, which is never looser than any source's order. Only where that would
// lose an exception do they go into a permission table, whose last match wins.
func (p *planner) placeRules() {
	if len(p.rules) > maxRules {
		p.origin = origin{file: p.rules[maxRules].file}
		p.fail(fmt.Sprintf("no rule is imported: the limit is %d", maxRules))
		return
	}
	slices.SortStableFunc(p.rules, func(a, b rule) int { return cmp.Compare(a.priority, b.priority) })
	rules := p.withoutBlankets(withoutDead(p.wholeTools(p.permitted(p.rules))))

	var roots []string
	for _, r := range rules {
		if !slices.Contains(roots, r.root) {
			roots = append(roots, r.root)
		}
	}
	tabled := map[string]bool{}
	for _, root := range roots {
		own := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.root != root })
		rows := slices.DeleteFunc(slices.Clone(own), func(r rule) bool { return !r.fitsTable() })
		if hasException(rows) && p.addTable(root, rows) {
			tabled[root] = true
			own = slices.DeleteFunc(own, rule.fitsTable)
		}
		p.addRules(root, own)
	}
	for i, r := range rules {
		for _, earlier := range rules[:i] {
			together := tabled[r.root] && r.root == earlier.root && r.fitsTable() && earlier.fitsTable()
			if !together && r.excepts(earlier) && (earlier.root == "" || earlier.root == r.root) {
				p.origin = r.origin
				p.narrow("it is no exception to " + describe(earlier.Rule) + ", which wins where both match")
				break
			}
		}
	}
}

// permitted drops the allows that may not be imported.
func (p *planner) permitted(rules []rule) []rule {
	return slices.DeleteFunc(rules, func(r rule) bool {
		if p.origin = r.origin; r.Action != allow {
			return false
		} else if text := describe(r.Rule); p.Redact(text) != text {
			p.drop("it holds what looks like a secret")
			return true
		}
		return !p.mayLoosen()
	})
}

// wholeTools settles the rules for a part of one of Gatepost's tools. Those for
// writing and for changing files together make one for editing. Any other is
// dropped if it allows, and covers the whole tool if it restricts.
func (p *planner) wholeTools(rules []rule) []rule {
	var kept []rule
	for i, r := range rules {
		twin := func(part string) bool {
			// Between the two there must be no other rule for the tool.
			for _, step := range []int{-1, 1} {
				for j := i + step; j >= 0 && j < len(rules); j += step {
					if other := rules[j]; other.part == part && other.Action == r.Action && other.root == r.root && sameMatch(other.Rule, r.Rule) {
						return true
					} else if (other.Tool == r.Tool || other.Tool == "*") && other.Action != r.Action {
						break
					}
				}
			}
			return false
		}
		switch p.origin = r.origin; {
		case r.part == "" || r.part == "write" && twin("change") || r.part == "change" && twin("write"):
		case r.Action == allow && twin(""):
			continue
		case r.Action == allow:
			p.drop("Gatepost has one " + r.Tool + " permission, which would cover more tools")
			continue
		default:
			if r.firm = true; !twin("") {
				p.narrow("Gatepost has one " + r.Tool + " permission, so it covers more tools")
			}
		}
		kept = append(kept, r)
	}
	return kept
}

// withoutDead drops the rules that a later one replaces entirely.
func withoutDead(rules []rule) []rule {
	var kept []rule
	for i, r := range rules {
		if r.firm || !slices.ContainsFunc(rules[i+1:], func(later rule) bool {
			return !later.firm && later.root == r.root &&
				(sameMatch(later.Rule, r.Rule) || matchesAll(later.Rule) && (later.Tool == r.Tool || later.Tool == "*"))
		}) {
			kept = append(kept, r)
		}
	}
	return kept
}

// withoutBlankets keeps an import from allowing every command.
func (p *planner) withoutBlankets(rules []rule) []rule {
	var kept []rule
	for _, r := range rules {
		p.origin = r.origin
		if r.Action == allow && matchesAll(r.Rule) && slices.Contains([]string{"*", "bash", "external_directory"}, r.Tool) {
			if !slices.ContainsFunc(kept, r.excepts) {
				p.drop("it would allow all of that to every agent, so Gatepost's mode decides")
				continue
			}
			p.narrow("it would allow all of that to every agent, so it asks")
			r.Action = ask
		}
		kept = append(kept, r)
	}
	return kept
}

func hasException(rules []rule) bool {
	for i, r := range rules {
		if slices.ContainsFunc(rules[:i], r.excepts) {
			return true
		}
	}
	return false
}

// excepts reports whether, in the source, r lifts an earlier rule for some calls.
func (r rule) excepts(earlier rule) bool {
	return !earlier.firm && severity(r.Action) < severity(earlier.Action) && overlap(r.Rule, earlier.Rule)
}

// fitsTable reports whether r can be a row of a permission table. Rows are grouped
// by tool, so only a first row for everything may span tools.
func (r rule) fitsTable() bool {
	return !r.firm && sameMatch(r.Rule, settings.Rule{Tool: r.Tool, Pattern: r.Pattern}) &&
		(!strings.ContainsAny(r.Tool, "*?") || r.Tool == "*" && r.Pattern == "")
}

// overlap reports whether some call may match both rules.
func overlap(a, b settings.Rule) bool {
	start := func(r settings.Rule) string {
		text := cmp.Or(r.Pattern, r.PathGlob, r.Program, strings.Join(r.CommandPrefix, " "))
		return strings.TrimSpace(text[:strings.IndexAny(text+"*", `*?[{\`)])
	}
	return (a.Tool == b.Tool || a.Tool == "*" || b.Tool == "*") &&
		(strings.HasPrefix(start(a), start(b)) || strings.HasPrefix(start(b), start(a)))
}

func sameMatch(a, b settings.Rule) bool {
	return a.Tool == b.Tool && a.Pattern == b.Pattern && a.PathGlob == b.PathGlob && a.Command == b.Command &&
		a.Program == b.Program && a.Subcommand == b.Subcommand && slices.Equal(a.CommandPrefix, b.CommandPrefix)
}

func matchesAll(r settings.Rule) bool { return sameMatch(r, settings.Rule{Tool: r.Tool}) }

// addTable saves rows as a permission table, unless that could change what a
// table already there decides. It reports whether the rows are now in force.
func (p *planner) addTable(root string, rows []rule) bool {
	var table object[object[string]]
	for _, r := range rows {
		i := slices.IndexFunc(table, func(m member[object[string]]) bool { return m.key == r.Tool })
		if i < 0 {
			i, table = len(table), append(table, member[object[string]]{key: r.Tool})
		}
		table[i].value = append(table[i].value, member[string]{cmp.Or(r.Pattern, "*"), r.Action})
	}
	saved := &p.layer(root).Permission.members
	present, clash := 0, false
	for _, tool := range table {
		for _, old := range *saved {
			if old.key == tool.key && slices.Equal(old.value.members, tool.value) {
				present++
			}
			clash = clash || old.key == tool.key || tool.key == "*" || strings.ContainsAny(old.key, "*?")
		}
	}
	if clash {
		return present == len(table)
	}
	for _, tool := range table {
		*saved = append(*saved, member[shorthand[string]]{tool.key, shorthand[string]{tool.value}})
		p.plan.edits = append(p.plan.edits, settings.Set(settings.In(root, "permission", tool.key), tool.value))
		for _, row := range tool.value {
			p.additions = append(p.additions, Addition{root, "permission", describe(settings.Rule{Tool: tool.key, Action: row.value, Pattern: row.key})})
		}
	}
	return true
}

func (p *planner) addRules(root string, rules []rule) {
	saved := p.layer(root)
	var added []settings.Rule
	for _, r := range rules {
		if r.Action == allow && r.Tool == "edit" && r.Pattern == "" { // a rule would cover deletes too
			p.origin = r.origin
			p.list("autoApproveGlobs", true, cmp.Or(r.PathGlob, "**"))
		} else if !slices.ContainsFunc(saved.Rules, func(old settings.Rule) bool { return old.Action == r.Action && sameMatch(old, r.Rule) }) {
			saved.Rules, added = append(saved.Rules, r.Rule), append(added, r.Rule)
			p.additions = append(p.additions, Addition{root, "rules", describe(r.Rule)})
		}
	}
	if len(added) > 0 {
		p.plan.edits = append(p.plan.edits, settings.AddRules(root, added...))
	}
}

// describe gives a rule's action, its tool and what it matches.
func describe(r settings.Rule) string {
	match := cmp.Or(r.Pattern, r.PathGlob, "*")
	if words := append([]string{r.Program, r.Subcommand}, r.CommandPrefix...); strings.Join(words, "") != "" {
		match = strings.TrimSpace(strings.Join(words, " ")) + " *"
	}
	return r.Action + " " + r.Tool + " " + match
}
