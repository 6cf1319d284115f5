package gate

import (
	"cmp"
	"slices"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/control"
	"gatepost/workspace/agent"
)

// judgedCall is the policy's decision on one call.
type judgedCall struct {
	policy.Decision
	call   *policy.Call
	told   *policy.Session // what the policy was told of the session
	server *agent.Server   // for an MCP call of an agent
}

// judgment is the policy's decision on all the calls of a request.
type judgment struct {
	policy.Decision // of the most severe call, with the findings of all
	calls           []judgedCall
	// imposed is set when the gate itself asks, so that only "once" can answer.
	imposed bool
}

// combine needs at least one call.
func combine(calls []judgedCall) *judgment {
	worst := slices.MaxFunc(calls, func(a, b judgedCall) int { return severity(&a.Decision) - severity(&b.Decision) })
	j := &judgment{Decision: worst.Decision, calls: calls}
	j.Findings = nil
	for _, c := range calls {
		j.Findings = append(j.Findings, c.Findings...)
	}
	return j
}

// severity orders decisions by verdict, with deferred asks first and refusals last, and then by risk.
func severity(d *policy.Decision) int {
	rank := 2 * d.Decision.Rank()
	if d.Refused() {
		rank++
	} else if d.Deferred {
		rank--
	}
	return rank*10 + d.Risk.Rank()
}

// impose makes a call ask that the policy does not refuse.
func (j *judgment) impose(rule, reason string) {
	if j.Refused() {
		return
	}
	j.Findings = append(j.Findings, policy.Finding{
		Kind: effect.UnclearTarget, Risk: effect.Uncertain, Decision: policy.Ask, Step: policy.ByGuard, Reason: reason,
	})
	j.imposed, j.Deferred = true, false
	if j.Decision.Decision == policy.Allow {
		j.Decision.Decision, j.Risk = policy.Ask, effect.Uncertain
		j.Rule, j.Reason = rule, reason
	}
}

// step says which of the policy's steps decided.
func (j *judgment) step() policy.Step {
	var step policy.Step
	for _, f := range j.Findings {
		if f.Decision == j.Decision.Decision && (step == "" || step == policy.ByMode) {
			step = f.Step
		}
	}
	if step == "" && j.Refused() {
		return policy.ByRefusal
	}
	return cmp.Or(step, policy.ByMode)
}

// outcome is the final verdict on a judgment.
type outcome struct {
	*judgment
	verdict policy.Verdict
	by      string // who or what decided; see control.Deciders
	reason  string
	stop    bool // the agent is to end its turn
	// logged marks the answer to an earlier event of the same call, which the log has already.
	logged bool
	// For the log: the approval, the action and the user's words that were reviewed.
	approval, action, authority string
}

// asJudged is the outcome when nobody else has a say.
func (j *judgment) asJudged() outcome {
	return outcome{judgment: j, verdict: j.Decision.Decision, by: string(j.step()), reason: j.Reason}
}

func (j *judgment) allow(by, reason string) outcome {
	return outcome{judgment: j, verdict: policy.Allow, by: by, reason: reason}
}

func (j *judgment) deny(by, reason string) outcome {
	return outcome{judgment: j, verdict: policy.Deny, by: by, reason: reason}
}

// refuse is the outcome of a request that cannot be judged.
func refuse(rule, reason string) outcome {
	j := &judgment{Decision: policy.Refusal(rule, reason)}
	return j.deny(control.ByFault, reason)
}

func unreadable(err error) outcome {
	return refuse("bad-input", "This call cannot be judged: "+err.Error()+".")
}
