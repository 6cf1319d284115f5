package approval

import (
	"context"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/settings"
)

// Sample shows the user an example approval, and says what their choice would
// have done. Nothing runs, is saved or is logged.
func (q *Queue) Sample(ctx context.Context, view *workspace.View) (wire.Outcome, error) {
	const command, reason = "git push origin main", "git push reaches the network."
	push := settings.Answer{Service: "git", Target: "origin", Scope: "main", Verb: "change"}
	offers := Offers{
		Grants: []policy.Grant{{Kind: policy.GrantRemote, Covers: policy.DescribeAnswer(&push)}},
		Rules:  []settings.Rule{{Tool: "bash", Answer: push}},
		Never:  []settings.Rule{{Tool: "bash", CommandPrefix: []string{"git", "push"}}},
	}
	a := &wire.Approval{
		ID: NewID(), Kind: wire.KindSample, Title: "Sample: an agent wants to run a command",
		Tool: "shell", Subject: display.NewText(command), Risk: "high", Reason: reason,
		Findings: []wire.Finding{{Kind: "network", Risk: "high", Part: command, Reason: reason}},
		Warnings: []string{"This is a sample. Whatever you choose, nothing runs and nothing is saved."},
		Expires:  q.now().Add(view.Settings.ApprovalTimeout),
		Choices:  choices(offers, view),
	}
	makeSafe(a, nil)
	a.Explanation = Explain(a)
	answer, err := q.Wait(ctx, nil, &Prompt{Approval: a})
	at := slices.IndexFunc(a.Choices, func(c wire.Choice) bool { return c.ID == answer.Choice })
	if err != nil || at < 0 {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: "That was a sample. On a real call, \"" + a.Choices[at].Label + "\" means: " + a.Choices[at].Covers}, nil
}
