package gate

import (
	"context"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/rpc/wire"
)

// Proposal is an agent's request to change the user's settings.
type Proposal struct {
	Caller
	Patch  string `json:"patch"` // JSON, merged into the settings
	Reason string `json:"reason"`
}

// Propose shows a proposal to the user, and saves it if they choose Apply. No
// mode, rule or grant answers for them.
func (g *Gate) Propose(ctx context.Context, proposal *Proposal) Answer {
	m, err := g.locate(proposal.Caller)
	p := newPendingCall(m, &Request{Calls: []policy.Call{{Tool: policy.Propose, Input: policy.Input{Name: proposal.Reason}}}}, nil)
	if err != nil {
		return p.finish(refuse("bad-input", "This proposal cannot be taken: "+err.Error()+"."))
	}
	patch, err := p.session.Workspace.Propose(proposal.Patch, policy.Problems)
	if err != nil {
		return p.finish(refuse("bad-input", "The proposal is not valid: "+err.Error()))
	}
	j := p.judge()
	changes := strings.Join(patch.Lines, "\n")
	p.calls[0].Input.Name = changes // for the log
	switch {
	case j.Refused():
		return p.finish(j.asJudged())
	case g.approvals == nil || control.Headless() || j.NobodyAsked:
		return p.finish(j.deny(control.ByNobody, "There is nobody to ask, so nothing was saved. The user can make this change with `gatepost config set`:\n"+changes))
	}
	release, err := g.approvals.Admit(p.session.Key, len(proposal.Patch))
	if err != nil {
		return p.finish(j.deny(control.ByLimit, "The user cannot be asked about this: "+err.Error()+"."))
	}
	defer release()

	expires := g.control.Now().Add(p.session.View.Settings.ApprovalTimeout)
	prompt := approval.ForProposal(p.whoAsks(expires), changes, proposal.Reason)
	answer, err := g.approvals.Wait(ctx, nil, prompt)
	var o outcome
	switch {
	case err != nil:
		o = j.deny(control.ByNobody, "Nothing was saved: "+err.Error()+".")
	case answer.Choice != wire.AllowOnce:
		o = p.rejection(j, answer.Note)
	default:
		o = j.allow(control.ByUser, "The user applied the change:\n"+changes)
		if err := p.session.SaveSettings(patch.Change(), "an agent's proposal"); err != nil {
			o = j.deny(control.ByFault, "The user agreed, but nothing was saved: "+err.Error()+".")
		}
	}
	o.approval = prompt.ID
	return p.finish(o)
}
