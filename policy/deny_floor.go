package policy

import (
	"gatepost/policy/effect"
	"gatepost/policy/rules"
)

// denyNotRuledOut returns a deny rule that what cannot be seen of a fact might break. Reversible
// mode contains such code or leaves it to the agent, so there the call must name what is denied.
func (j *judge) denyNotRuledOut(f *fact, m mode) *rules.Rule {
	if f.blind == 0 || !j.hasRules(f.view) {
		return nil
	}
	tools := []string{rules.External}
	if f.blind&effect.BlindRead != 0 {
		tools = append(tools, rules.Read)
	}
	if f.blind&effect.BlindWrite != 0 {
		tools = append(tools, rules.Edit, Write, Delete)
	}
	if f.blind&effect.BlindRun != 0 {
		tools = append(tools, rules.Bash)
	}
	sets := []*rules.Set{j.ruleSet.rules, j.engine.ruleSetOf(f.view).rules, j.engine.ruleSetOf(j.origin).rules}
	for _, active := range j.modesIn(f.view) {
		if active.profile != nil {
			sets = append(sets, active.profile)
		}
	}
	onlyIfNamed := m == reversibleMode && j.call.Tool == Shell && j.trusted(f.view)
	for _, set := range sets {
		found := set.Restricting(tools...)
		if found != nil && onlyIfNamed {
			found = set.RestrictingNamed(j.call.Input.Command, tools...)
		}
		if found != nil {
			return found
		}
	}
	return nil
}
