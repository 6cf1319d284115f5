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
		p.origin = origin{sourceFile: p.rules[maxRules].sourceFile}
		p.fail(fmt.Sprintf("no rule is imported: the limit is %d", maxRules))
		return
	}
	slices.SortStableFunc(p.rules, func(a, b rule) int { return cmp.Compare(a.priority, b.priority) })
	rules := p.permitted(p.rules)
	rules = p.wholeTools(rules)
	rules = p.withoutOverridden(rules)
	rules = p.withoutAllowAll(rules)

	var roots []string
	for _, r := range rules {
		if !slices.Contains(roots, r.root) {
			roots = append(roots, r.root)
		}
	}
	slices.Sort(roots) // the user's own first, since they bear on every project's
	for _, root := range roots {
		own := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.root != root })
		p.addTable(root, exceptions(own))
		p.addRules(root, rules)
	}
}

// permitted drops the allows that may not be imported, and the rules that would do nothing.
func (p *planner) permitted(rules []rule) []rule {
	return slices.DeleteFunc(rules, func(r rule) bool {
		p.origin = r.origin
		text := describe(r.Rule)
		if r.Action == allow && p.Redact(text) != text {
			p.drop("it holds what looks like a secret")
			return true
		} else if r.Action == allow && !p.mayLoosen() {
			return true
		}
		why := p.Useless(r.Rule)
		if why != "" {
			p.drop(why)
		}
		return why != ""
	})
}

// wholeTools settles the rules for a part of one of Gatepost's tools. Those for
// writing and for changing files together make one for editing. Any other is
// dropped if it allows, and covers the whole tool if it restricts.
func (p *planner) wholeTools(rules []rule) []rule {
	var kept []rule
	for i, r := range rules {
		// alsoFor reports whether the same rule exists for another part, or with "" for the whole tool.
		alsoFor := func(part string) bool {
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
		p.origin = r.origin
		switch {
		case r.part == "" || r.part == "write" && alsoFor("change") || r.part == "change" && alsoFor("write"):
		case r.Action == allow && alsoFor(""):
			continue
		case r.Action == allow:
			p.drop("Gatepost has one " + r.Tool + " permission, which would cover more tools")
			continue
		default:
			r.firm = true
			if !alsoFor("") {
				p.narrow("Gatepost has one " + r.Tool + " permission, so it covers more tools")
			}
		}
		kept = append(kept, r)
	}
	return kept
}

// withoutOverridden drops the rules that a later one replaces entirely.
func (p *planner) withoutOverridden(rules []rule) []rule {
	var kept []rule
	for i, r := range rules {
		at := slices.IndexFunc(rules[i+1:], func(later rule) bool { return p.replaces(later, r) })
		if at < 0 {
			kept = append(kept, r)
		} else if later := rules[i+1+at]; later.Action != r.Action {
			p.origin = r.origin
			p.drop("it never applies: " + describe(later.Rule) + " overrides it")
		}
	}
	return kept
}

// replaces reports whether a later rule leaves nothing for an earlier one to decide.
func (p *planner) replaces(later, r rule) bool {
	switch {
	case r.firm || later.firm || later.root != r.root:
		return false
	case sameMatch(later.Rule, r.Rule):
		return true
	case r.Action == allow && later.Action == allow:
		return false // the narrower one may spell out what the broader one does not cover
	}
	return later.Tool == "*" && matchesAll(later.Rule) || p.Subsumes(later.Rule, r.Rule)
}

// withoutAllowAll keeps an import from allowing every command.
func (p *planner) withoutAllowAll(rules []rule) []rule {
	for i, r := range rules {
		if r.Action == allow && matchesAll(r.Rule) && slices.Contains([]string{"*", "bash", "external_directory"}, r.Tool) {
			p.origin = r.origin
			p.drop("it would allow all of that to every agent, so Gatepost's mode decides")
			rules[i].liftsOnly = true
		}
	}
	return rules
}

// exceptions returns the rules that need an ordered table: those that lift
// another, and those that are lifted.
func exceptions(rules []rule) (rows []rule) {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !r.fitsTable() })
	for i, r := range rules {
		if slices.ContainsFunc(rules[:i], r.excepts) || slices.ContainsFunc(rules[i+1:], func(later rule) bool { return later.excepts(r) }) {
			rows = append(rows, r)
		}
	}
	return rows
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

// describe gives a rule's action, its tool and what it matches.
func describe(r settings.Rule) string {
	match := cmp.Or(r.Pattern, r.PathGlob, "*")
	if words := append([]string{r.Program, r.Subcommand}, r.CommandPrefix...); strings.Join(words, "") != "" {
		match = strings.TrimSpace(strings.Join(words, " ")) + " *"
	}
	return r.Action + " " + r.Tool + " " + match
}
