package policy

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
)

// literalAllow returns the allow rule that names the very path of a fact, or nil.
func literalAllow(f *fact) *rules.Rule {
	if i := slices.IndexFunc(f.path.Allow, (*rules.Rule).Literal); i >= 0 && f.path.Ask == nil {
		return f.path.Allow[i]
	}
	return nil
}

// allowRuleFor returns an allow rule that covers a fact, a saved one if there is any.
func (j *judge) allowRuleFor(f *fact) *rules.Rule {
	choice := allowChoice{kind: f.Kind, dryRun: f.remote != nil && f.remote.Verb == effect.VerbRead}
	switch {
	case f.consent:
		return nil
	case f.grant.Kind == GrantConnect:
		choice.consider(f.path.Allow, nil)
		return choice.rule
	case f.Kind == effect.OutsideProject && f.Path != "":
		choice.consider(f.outside.Allow, nil)
		if r := literalAllow(f); r != nil && j.engine.Secret(f.view, f.Path) {
			return r
		}
	case f.covered && (j.class != commandTool || f.Kind == effect.EditInProject):
		choice.consider(f.path.Allow, func(r *rules.Rule) bool { return !r.Imported || f.Kind != effect.Destructive })
	case f.Kind == effect.AgentConfig || f.Kind == effect.GitInternals:
		choice.consider(f.path.Allow, func(r *rules.Rule) bool {
			mayDelete := j.class != commandTool && !r.Imported
			return namesProtected(r, f) && (f.op == effect.Write || f.op == effect.Delete && mayDelete)
		})
	}
	if f.part == 0 || j.trace.Part(f.part).Task == 0 {
		choice.consider(j.command(f).Allow, func(r *rules.Rule) bool { return j.mayCover(r, f) && j.commandRuleCovers(r, f) })
		return cmp.Or(choice.rule, j.allowingVariables(f), j.savedAnswerFor(f))
	}
	// In a task's body, the rules that count are those for the command that the agent typed.
	at := typedCommand(j.trace.Parts, f.part)
	choice.consider(j.matches[at-1].Allow, func(r *rules.Rule) bool {
		coversAll := !r.Specific() && (!r.Imported || !f.remote.Destroys())
		return j.mayCover(r, f) && (r.Mentions(j.trace.Part(at).TaskName) || f.covered && (f.Risk == effect.Low || coversAll))
	})
	return cmp.Or(choice.rule, j.savedAnswerFor(f))
}

// commandRuleCovers reports whether an allow rule that matches a fact's command covers the fact.
func (j *judge) commandRuleCovers(r *rules.Rule, f *fact) bool {
	if f.covered {
		destroys := f.Kind == effect.Destructive && (f.remote == nil || f.remote.Destroys())
		return !r.Imported || !destroys || j.alwaysHas(r, f)
	}
	// What the shell does around a command, only a rule for every command covers.
	byShell := f.Kind == effect.ShellExpansion && f.blind == 0
	return byShell && !r.Specific() || j.ruleSpellsOut(r, f)
}

// permissionAllowFor returns the entry of permissionAllow that clears a fact, or "". The entry may name
// the fact's own command, a wrapper of an unlisted one, or the task that the agent typed.
func (j *judge) permissionAllowFor(f *fact) string {
	prefixes := f.view.Settings.PermissionAllow
	if len(prefixes) == 0 || f.part == 0 || j.class != commandTool {
		return ""
	}
	if f.Risk.Rank() > effect.Uncertain.Rank() || f.needsTrust && !j.trusted(f.view) {
		return ""
	}
	applies := f.covered && j.trace.Part(f.part).Task == 0
	for at := f.part; at > 0; {
		part := j.trace.Part(at)
		for _, prefix := range prefixes {
			if !applies || !rules.HasPrefix(part, prefix) {
				continue
			}
			if at == f.part || part.TaskName == "" || slices.Contains(strings.Fields(prefix), part.TaskName) {
				return prefix
			}
		}
		if part.Task > 0 {
			at = part.Task
			applies = j.trace.Part(at).Task == 0
		} else {
			at = part.Wrapper
			applies = f.covered && f.Kind == effect.UnlistedCommand
		}
	}
	return ""
}

// allowChoice picks among the allow rules that cover a finding: the last saved rule
// that clears its kind, or else the first rule that is not tied to any kind.
type allowChoice struct {
	kind effect.Kind
	// dryRun is set for a read of a service, which a rule that was saved for the real thing covers too.
	dryRun bool
	rule   *rules.Rule
}

// consider weighs the candidates that fit. A nil fits accepts all.
func (c *allowChoice) consider(candidates []*rules.Rule, fits func(*rules.Rule) bool) {
	for _, r := range candidates {
		saved := slices.Contains(r.Clears, string(c.kind)) || c.dryRun && slices.Contains(r.Clears, string(effect.Destructive))
		firstGeneral := len(r.Clears) == 0 && c.rule == nil
		if (saved || firstGeneral) && (fits == nil || fits(r)) {
			c.rule = r
		}
	}
}
