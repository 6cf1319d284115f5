package gate

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// offers is what the user can choose beyond once and no.
type offers struct {
	grants       []policy.Grant
	rules, never []settings.Rule
	presets      []string      // that would clear some of what asks
	server       *agent.Server // to trust or not, in place of rules
}

// offers keeps a lasting yes only if it would cover every call that asks.
func (t *trial) offers(j *judgment) (all offers) {
	if j.imposed {
		return all
	}
	if server := j.untrustedServer(); server != nil {
		return offers{server: server, grants: []policy.Grant{t.serverGrant(server)}}
	}
	grantable, savable := true, true
	for _, r := range j.rulings {
		if !open(&r.Decision) {
			continue
		}
		o := t.engine.Offers(r.call, r.session, r.Decision)
		grantable, savable = grantable && len(o.Grants) > 0, savable && len(o.Rules) > 0
		all.presets = append(all.presets, o.Presets...)
		for _, grant := range o.Grants {
			// A list of grants has to tell one command from another.
			if grant.Kind == policy.GrantCommand {
				grant.Covers += ": " + display.Summary(t.clean(r.call.Subject()))
			}
			grant.Covers = t.clean(grant.Covers)
			if !slices.Contains(all.grants, grant) {
				all.grants = append(all.grants, grant)
			}
		}
		all.rules, all.never = append(all.rules, o.Rules...), append(all.never, o.Never...)
	}
	holdsSecret := func(rule settings.Rule) bool { return t.clean(ruleText(&rule)) != ruleText(&rule) }
	if !grantable {
		all.grants = nil
	}
	if !savable || slices.ContainsFunc(all.rules, holdsSecret) {
		all.rules = nil
	}
	if slices.ContainsFunc(all.never, holdsSecret) {
		all.never = nil
	}
	return all
}

func (t *trial) choices(o offers) []wire.Choice {
	choices := []wire.Choice{{ID: wire.AllowOnce, Label: "Allow once", Key: "a", Allows: true, Covers: "This call only."}}
	var never []wire.Choice
	if o.server != nil {
		yeses, no := t.serverChoices(o.server)
		choices, never = append(choices, yeses...), append(never, no)
	} else if len(o.grants) > 0 {
		span := "session"
		if t.view.Settings.GrantScope == "turn" {
			span = "turn"
		}
		choices = append(choices, wire.Choice{
			ID: wire.AllowSession, Label: "Allow for this " + span, Key: "s", Allows: true,
			Covers: t.line("Until this " + span + " ends: " + grantsText(o.grants) + "."),
		})
	}
	if len(o.rules) > 0 {
		name, covers := display.Summary(rulesText(o.rules, ruleText)), rulesText(o.rules, ruleCovers)
		choices = append(choices, wire.Choice{
			ID: wire.AllowProject, Label: "Always allow " + name + " in this project", Key: "p", Allows: true,
			Covers: t.line("Saves to your settings, for " + t.view.Root + ": " + covers + "."),
		}, wire.Choice{
			ID: wire.AllowEverywhere, Label: "Always allow " + name + " everywhere", Key: "A", Allows: true,
			Covers: t.line("Saves to your settings, for every project: " + covers + "."),
		})
	}
	refusal := "Refuses this call and stops the agent's turn, where it can be stopped."
	if t.view.Settings.Experimental.ContinueLoopOnDeny {
		refusal = "Refuses this call; the agent carries on."
	}
	choices = append(choices,
		wire.Choice{ID: wire.Reject, Label: "Reject", Key: "r", Covers: refusal},
		wire.Choice{ID: wire.RejectWithNote, Label: "Reject with a note", Key: "n", Note: true, Covers: "Refuses this call and tells the agent what to do instead."})
	if len(o.never) > 0 {
		covers := rulesText(o.never, ruleCovers)
		never = append(never, wire.Choice{
			ID: wire.Never, Label: "Never allow " + display.Summary(rulesText(o.never, ruleText)) + " anywhere", Key: "N",
			Covers:  t.line("Refuses this call, and saves to your settings a rule that denies, in every project: " + covers + "."),
			Confirm: t.line("Deny " + covers + " in every project from now on? Agents will not be able to ask for it until you remove the rule."),
		})
	}
	return append(choices, never...)
}

func grantsText(grants []policy.Grant) string {
	var texts []string
	for _, grant := range grants {
		texts = append(texts, strings.TrimSuffix(grant.Covers, "."))
	}
	return strings.Join(texts, "; ")
}

// allowed carries out a yes. One that cannot be kept allows once, and says so.
func (t *trial) allowed(q *question, choice string) outcome {
	var err error
	reason := "The user allowed this call once."
	switch choice {
	case wire.AllowSession:
		reason, err = "The user allowed this call for the session.", t.grant(q.offers.grants, t.turn())
	case wire.AllowProject:
		reason, err = "The user allowed this call, and its like in this project.", t.keep(q, state.ServerInWorkspace, t.view.Root, q.offers.rules)
	case wire.AllowEverywhere:
		reason, err = "The user allowed this call, and its like everywhere.", t.keep(q, state.ServerAlways, "", q.offers.rules)
	}
	if err != nil {
		t.warn("Gatepost allowed the call once only, because your choice was not saved: %v.", err)
		reason = "The user allowed this call. Their choice could not be saved, so it holds once only."
	}
	return q.allow(byUser, reason)
}

// keep saves a lasting answer: about the question's MCP server, or else as rules.
func (t *trial) keep(q *question, scope state.ServerScope, root string, rules []settings.Rule) error {
	if q.offers.server != nil {
		return t.rememberServer(q.offers.server, scope)
	}
	return t.saveRules(root, rules)
}

// rejected carries out a no. Without a note to act on, the agent is to stop.
func (t *trial) rejected(q *question, answer wire.Answer) outcome {
	if answer.Choice == wire.Never {
		if err := t.keep(q, state.ServerNever, "", q.offers.never); err != nil {
			t.warn("Gatepost rejected the call once only, because your choice was not saved: %v.", err)
		}
	}
	return t.refusedBy(q.judgment, answer)
}

func (v *visit) refusedBy(j *judgment, answer wire.Answer) outcome {
	if note := []rune(v.clean(strings.TrimSpace(answer.Note))); len(note) > 0 {
		return j.deny(byUser, "The user rejected this call, and said: "+string(note[:min(len(note), wire.MaxNote)]))
	}
	if v.view.Settings.Experimental.ContinueLoopOnDeny {
		return j.deny(byUser, "The user rejected this call. Do not try it again; find another way, or ask them.")
	}
	o := j.deny(byUser, "The user rejected this call. Stop, and wait for their instructions.")
	o.stop = true
	return o
}

// ruleText names what a rule matches, as a user would say it.
func ruleText(r *settings.Rule) string {
	target := cmp.Or(r.Command, strings.Join(r.CommandPrefix, " "), strings.TrimSpace(r.Program+" "+r.Subcommand), r.PathGlob, r.Pattern)
	switch {
	case target == "" && r.Tool == "edit":
		return "file edits"
	case target == "":
		return r.Tool
	case r.Tool == "bash":
		return target
	}
	return r.Tool + " " + target
}

// ruleCovers is ruleText with the limits of the rule.
func ruleCovers(r *settings.Rule) string {
	text := ruleText(r)
	if len(r.CommandPrefix) > 0 || r.Program != "" {
		text += " with any arguments"
	}
	if len(r.Clears) > 0 {
		text += " (clears only " + strings.Join(r.Clears, " and ") + ")"
	}
	return text
}

func rulesText(rules []settings.Rule, describe func(*settings.Rule) string) string {
	var texts []string
	for i := range rules {
		if text := describe(&rules[i]); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " and ")
}
