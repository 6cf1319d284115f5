package gate

import (
	"context"
	"errors"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

// Sample shows the user an example approval, and says what their choice would
// have done. Nothing runs, is saved or is logged.
func (g *Gate) Sample(ctx context.Context) (wire.Outcome, error) {
	if g.opts.Asker == nil || g.window == nil {
		return wire.Outcome{}, errors.New("there is no editor to show a sample in")
	}
	const command, reason = "git push origin main", "git push reaches the network."
	t := &trial{visit: &visit{gate: g, scope: g.window, view: g.window.ws.At("")}}
	a := &wire.Approval{
		ID: newID(), Kind: wire.KindSample, Title: "Sample: an agent wants to run a command",
		Tool: "shell", Subject: display.NewText(command), Risk: "high", Reason: reason,
		Findings: []wire.Finding{{Kind: "network", Risk: "high", Part: command, Reason: reason}},
		Warnings: []string{"This is a sample. Whatever you choose, nothing runs and nothing is saved."},
		Expires:  g.now().Add(t.view.Settings.ApprovalTimeout),
		Choices: t.choices(offers{
			grants: []policy.Grant{{Covers: "exactly this command, in this folder"}},
			rules:  []settings.Rule{{Tool: "bash", CommandPrefix: []string{"git", "push"}, Clears: []string{"network"}}},
			never:  []settings.Rule{{Tool: "bash", CommandPrefix: []string{"git", "push"}}},
		}),
	}
	a.Explanation = Explain(a)
	answer, err := g.await(ctx, a)
	at := slices.IndexFunc(a.Choices, func(c wire.Choice) bool { return c.ID == answer.Choice })
	if err != nil || at < 0 {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: "That was a sample. On a real call, \"" + a.Choices[at].Label + "\" means: " + a.Choices[at].Covers}, nil
}
