package gate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// Proposal is an agent's request to change the user's settings.
type Proposal struct {
	Caller
	Patch  string `json:"patch"` // JSON, merged into the settings
	Reason string `json:"reason"`
}

// Propose shows a proposal to the user, and saves it if they choose Apply. No
// mode, rule or grant answers for them.
func (g *Gate) Propose(ctx context.Context, p *Proposal) Answer {
	v, err := g.locate(p.Caller)
	t := newTrial(v, &Request{Calls: []policy.Call{{Tool: policy.Propose, Input: policy.Input{Name: p.Reason}}}})
	if err != nil {
		return t.leave(refuse("bad-input", "Gatepost cannot take this proposal: "+err.Error()+"."))
	}
	change, err := v.ws.Propose(p.Patch, policy.Problems)
	if err != nil {
		return t.leave(refuse("bad-input", "The proposal is not valid: "+err.Error()))
	}
	j, lines := t.judge(), strings.Join(change.Lines, "\n")
	t.calls[0].Input.Name = lines // for the log
	switch {
	case j.Decision.Decision == policy.Deny && !open(&j.Decision):
		return t.leave(j.stands())
	case g.opts.Asker == nil || Headless() || j.Decision.Decision == policy.Deny:
		return t.leave(j.deny(byNobody, "There is nobody to ask, so nothing was saved. The user can make this change with `gatepost config set`:\n"+lines))
	}
	release, err := g.admit(v.key, len(p.Patch))
	if err != nil {
		return t.leave(j.deny(byLimit, "Gatepost cannot ask about this: "+err.Error()+"."))
	}
	defer release()
	a := &wire.Approval{
		ID: newID(), Kind: wire.KindProposal, Agent: v.line(v.Agent), Tool: policy.Propose, Risk: "high",
		Title:   v.line(fmt.Sprintf("%s in %s proposes to change your Gatepost settings", v.who(), filepath.Base(v.view.Top))),
		Subject: display.NewText(v.clean(lines)), Purpose: "The agent says: " + display.Summary(v.clean(p.Reason)),
		Reason:   "Settings decide what agents may do, so only you can change them.",
		Findings: []wire.Finding{}, Warnings: []string{}, Expires: g.now().Add(v.view.Settings.ApprovalTimeout),
		Choices: []wire.Choice{
			{ID: wire.AllowOnce, Label: "Apply", Key: "a", Allows: true, Covers: "Saves exactly this change to your settings."},
			{ID: wire.Reject, Label: "Reject", Key: "r", Covers: "Changes nothing."},
			{ID: wire.RejectWithNote, Label: "Reject with a note", Key: "n", Note: true, Covers: "Changes nothing, and tells the agent why."},
		},
	}
	a.Explanation = Explain(a)
	answer, err := g.await(ctx, a)
	var o outcome
	switch {
	case err != nil:
		o = j.deny(byNobody, "Nothing was saved: "+err.Error()+".")
	case answer.Choice != wire.AllowOnce:
		o = v.refusedBy(j, answer)
	default:
		o = j.allow(byUser, "The user applied the change:\n"+lines)
		if err := change.Apply(); err != nil {
			o = j.deny(byFault, "The user agreed, but nothing was saved: "+err.Error()+".")
		}
		v.ws.Invalidate()
		g.Reloaded()
	}
	o.approval = a.ID
	return t.leave(o)
}

// await is for an approval that depends on no verdict.
func (g *Gate) await(ctx context.Context, a *wire.Approval) (wire.Answer, error) {
	replies, withdraw := g.show(ctx, a, nil)
	why := gaveUp
	defer func() { withdraw(why) }()
	tick := time.NewTicker(clockCheck)
	defer tick.Stop()
	for {
		var answer *reply
		select {
		case r := <-replies:
			answer = &r
		case <-tick.C:
		case <-ctx.Done():
			return wire.Answer{}, ctx.Err()
		}
		if g.now().After(a.Expires) {
			why = "Nobody answered in time."
			return wire.Answer{}, errors.New("the user did not answer in time")
		} else if answer != nil {
			return answer.Answer, answer.err
		}
	}
}
