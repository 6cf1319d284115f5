package approval

import (
	"slices"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

// Offers is what the user can choose beyond once and no.
type Offers struct {
	Grants       []policy.Grant
	Rules, Never []settings.Rule
	Presets      []string      // that would clear some of what asks
	Server       *agent.Server // to trust or not, in place of rules
	AgentPrompt  bool          // the agent can ask by itself
}

// choices lists the yeses from the narrowest, and then the noes.
func choices(offers Offers, view *workspace.View) []wire.Choice {
	list := []wire.Choice{{ID: wire.AllowOnce, Label: "Allow once", Key: "a", Allows: true, Covers: "This call only."}}
	if offers.Server != nil {
		list = append(list, serverYeses(offers.Server)...)
	} else if len(offers.Grants) > 0 {
		list = append(list, grantYes(offers.Grants, view.Settings))
	}
	if len(offers.Rules) > 0 {
		list = append(list, ruleYeses(offers.Rules, view.Root)...)
	}

	refusal := "Refuses this call and stops the agent's turn, where it can be stopped."
	if view.Settings.Experimental.ContinueLoopOnDeny {
		refusal = "Refuses this call; the agent carries on."
	}
	list = append(list,
		wire.Choice{ID: wire.Reject, Label: "Reject", Key: "r", Covers: refusal},
		wire.Choice{ID: wire.RejectWithNote, Label: "Reject with a note", Key: "n", Note: true, Covers: "Refuses this call and tells the agent what to do instead."})
	if offers.AgentPrompt {
		list = append(list, wire.Choice{ID: wire.AnswerInAgent, Label: "Answer in the agent", Key: "o", Covers: "Leaves this call to the agent's own prompt."})
	}
	if offers.Server != nil {
		list = append(list, serverNever(offers.Server))
	}
	if len(offers.Never) > 0 {
		list = append(list, ruleNever(offers.Never))
	}
	return list
}

func grantYes(grants []policy.Grant, snapshot *settings.Snapshot) wire.Choice {
	span := "session"
	if snapshot.GrantScope == "turn" {
		span = "turn"
	}
	label, covers := "Allow for this "+span, JoinGrants(grants)
	hasKind := func(kind policy.GrantKind) bool {
		return slices.ContainsFunc(grants, func(g policy.Grant) bool { return g.Kind == kind })
	}
	// A choice that reaches beyond the call that is shown says how far, also where only its label is seen.
	if hasKind(policy.GrantRemote) || hasKind(policy.GrantProgram) || hasKind(policy.GrantDirectory) {
		label += ": " + display.Summary(covers)
	}
	if hasKind(policy.GrantRemote) || hasKind(policy.GrantProgram) {
		covers += ". The other arguments may differ, but what destroys still asks"
	}
	return wire.Choice{ID: wire.AllowSession, Label: label, Key: "s", Allows: true, Covers: "Until this " + span + " ends: " + covers + "."}
}

func ruleYeses(rules []settings.Rule, root string) []wire.Choice {
	name := display.Summary(JoinRules(rules, RuleName))
	covers := JoinRules(rules, RuleCovers)
	return []wire.Choice{{
		ID: wire.AllowProject, Label: "Always allow " + name + " in this project", Key: "p", Allows: true,
		Covers: "Saves to your settings, for " + root + ": " + covers + ".",
	}, {
		ID: wire.AllowEverywhere, Label: "Always allow " + name + " everywhere", Key: "A", Allows: true,
		Covers: "Saves to your settings, for every project: " + covers + ".",
	}}
}

func ruleNever(rules []settings.Rule) wire.Choice {
	covers := JoinRules(rules, RuleCovers)
	return wire.Choice{
		ID: wire.Never, Label: "Never allow " + display.Summary(JoinRules(rules, RuleName)) + " anywhere", Key: "N",
		Covers:  "Refuses this call, and saves to your settings a rule that denies, in every project: " + covers + ".",
		Confirm: "Deny " + covers + " in every project from now on? Agents will not be able to ask for it until you remove the rule.",
	}
}

func serverYeses(server *agent.Server) []wire.Choice {
	trust := func(id, key, where string) wire.Choice {
		return wire.Choice{
			ID: id, Key: key, Allows: true, Label: "Trust " + display.Summary(server.Name) + " " + where,
			Covers: "Allows this call, and trusts the server " + where + " until its definition changes. Its tools still follow your mode and rules.",
		}
	}
	return []wire.Choice{
		trust(wire.AllowSession, "s", "for this session"),
		trust(wire.AllowProject, "p", "in this project"),
		trust(wire.AllowEverywhere, "A", "everywhere"),
	}
}

func serverNever(server *agent.Server) wire.Choice {
	name := display.Summary(server.Name)
	return wire.Choice{
		ID: wire.Never, Label: "Never trust " + name, Key: "N",
		Covers:  "Refuses this call, and every call to " + name + " from now on.",
		Confirm: "Refuse every call to the MCP server " + name + " from now on? `gatepost mcp revoke` undoes this.",
	}
}
