package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/workspace/state"
)

// Who can settle a call, beside the steps of the policy.
const (
	byUser     = "user"
	byReviewer = "reviewer"
	byAgent    = "agent-prompt" // handed to the agent's own prompt
	byNobody   = "nobody"       // there was no one to ask
	byHeadless = "headless"
	byTimeout  = "timeout"
	byWithdraw = "withdrawn"
	byLimit    = "limit"
	byFault    = "fault"
	// These only end grants.
	bySessionEnd = "session-end"
	byTurnEnd    = "turn-end"
	byReplaced   = "replaced"
)

// Deciders lists all that a record of the log can name as having decided.
func Deciders() []string {
	return []string{
		string(policy.ByRefusal), string(policy.ByGuard), string(policy.ByRule), string(policy.ByGrant), string(policy.ByMode),
		byUser, byReviewer, byAgent, byNobody, byHeadless, byTimeout, byWithdraw, byLimit, byFault,
		bySessionEnd, byTurnEnd, byReplaced,
	}
}

// maxCalls bounds the calls of one request, each of which is judged in turn.
const maxCalls = 1000

// maxScratch is how many of a session's scratch files are remembered.
const maxScratch = 500

// outcome is a final verdict on a judgment.
type outcome struct {
	*judgment
	verdict policy.Verdict
	by      string
	reason  string
	stop    bool
	// repeated marks the answer to an earlier event of the same call, which the log has already.
	repeated bool
	// For the log: the approval, the action and the user's words that were reviewed.
	approval, action, authority string
}

func (j *judgment) stands() outcome {
	return outcome{judgment: j, verdict: j.Decision.Decision, by: j.step(), reason: j.Reason}
}

func (j *judgment) allow(by, reason string) outcome {
	return outcome{judgment: j, verdict: policy.Allow, by: by, reason: reason}
}

func (j *judgment) deny(by, reason string) outcome {
	return outcome{judgment: j, verdict: policy.Deny, by: by, reason: reason}
}

func refuse(rule, reason string) outcome {
	return (&judgment{Decision: policy.Refusal(rule, reason)}).deny(byFault, reason)
}

// Authorize answers a request, asking the user if it must. Every failure is a
// denial or a prompt. When ctx ends, a pending approval is withdrawn.
func (g *Gate) Authorize(ctx context.Context, req *Request) Answer {
	answer, err := timed(ctx, func(ctx context.Context, watch *stopwatch) Answer { return g.authorize(ctx, watch, req) })
	if err != nil {
		return g.abandon(req, err)
	}
	return answer
}

func (g *Gate) authorize(ctx context.Context, watch *stopwatch, req *Request) Answer {
	caller := req.Caller
	if caller.Cwd == "" && len(req.Calls) > 0 {
		caller.Cwd = req.Calls[0].Cwd
	}
	reloaded := g.reloads()
	v, err := g.enter(caller, false)
	t := newTrial(v, req)
	t.reloaded, t.watch = reloaded, watch
	switch {
	case err != nil:
		return t.leave(refuse("bad-input", "Gatepost cannot judge this call: "+err.Error()+"."))
	case len(t.calls) == 0:
		return t.leave(refuse("bad-input", "The request holds no call."))
	case len(t.calls) > maxCalls:
		return t.leave(refuse("limit", fmt.Sprintf("One tool call may name %d things at most; split it up.", maxCalls)))
	}
	t.countRepeats()
	o := t.settle(ctx)
	if o.verdict == policy.Deny {
		return t.leave(o)
	}
	command, err := t.route(o)
	if err != nil {
		return t.leave(o.deny(byFault, "Gatepost cannot run this command through `gatepost exec`: "+err.Error()+"."))
	}
	t.noteWorktrees(o)
	t.noteEffects(o)
	guidance := t.instructions(t.touched(o.judgment), false)
	answer := t.leave(o)
	answer.Command, answer.Context = command, guidance
	return answer
}

// Evaluate judges a call as its session stands, and changes nothing.
func (g *Gate) Evaluate(call *policy.Call) policy.Decision {
	d, err := timed(context.Background(), func(_ context.Context, watch *stopwatch) policy.Decision { return g.evaluate(watch, call) })
	if err != nil {
		return failed(err)
	}
	return d
}

func (g *Gate) evaluate(watch *stopwatch, call *policy.Call) policy.Decision {
	v, err := g.locate(Caller{Agent: call.Agent, Session: call.Session, Turn: call.Turn, Cwd: call.Cwd})
	if err != nil {
		return policy.Refusal("bad-input", "Gatepost cannot judge this call: "+err.Error()+".")
	}
	if mode := g.windowMode(); mode.set > v.state.ModeSet {
		v.state.Mode = mode.name
	}
	j := newTrial(v, &Request{Calls: []policy.Call{*call}}).judge()
	watch.allow(policy.Timeout)
	v.expectNothingNew()
	watch.allow(choreTime)
	return j.Redacted(v.redactor())
}

// countRepeats leaves out further events of a call, and callers without a
// session, whose calls are not known to follow one another.
func (t *trial) countRepeats() {
	if t.req.OwnPrompt || t.req.DerivedFrom != "" {
		return
	}
	id := ""
	if t.req.CallID != "" {
		id = digest(t.req.CallID)
	}
	repeats := t.gate.sessions.Count(t.key, digest(t.digest, t.req.WholeInput, t.turn(), t.SubAgent), id)
	if t.Session != "" {
		t.repeats = repeats
	}
}

// settle finds the answer: from the policy, an earlier event of the same call,
// or whoever can be asked.
func (t *trial) settle(ctx context.Context) outcome {
	j := t.judge()
	if j.Decision.Decision != policy.Allow {
		t.watch.allow(policy.Timeout)
		t.redactor() // looks through the whole root
	}
	t.watch.allow(choreTime)
	if j.Decision.Decision == policy.Deny && !open(&j.Decision) {
		return j.stands()
	}
	if o, ok := t.recall(j); ok {
		return o
	}
	if !open(&j.Decision) {
		t.forgetEarlierYes()
		return j.stands()
	}
	if Headless() {
		return j.deny(byHeadless, j.Reason+" This run is headless, so nobody can approve it; do the task without it, or report that it is needed.")
	}
	return t.once(ctx, j, func() outcome {
		// A twin may have been answered while this call was being judged.
		if state, err := t.gate.sessions.Load(t.key); err == nil {
			t.state.Answers = state.Answers
		}
		if o, ok := t.recall(j); ok {
			return o
		}
		o := t.consult(ctx, j)
		o.repeated = o.by == byAgent && t.handedOver()
		t.remember(o)
		return o
	})
}

// consult finds somebody to answer an open judgment.
func (t *trial) consult(ctx context.Context, j *judgment) (o outcome) {
	action := t.fingerprint(j)
	defer func() { o.action = cmp.Or(o.action, action.Digest) }()
	if t.useRetry(action.Digest) {
		return j.allow(byUser, "The user approved one retry of this call.")
	}
	if o, settled := t.review(ctx, j, action); settled {
		return o
	}
	switch {
	case j.Decision.Decision == policy.Deny:
		return t.denyForNow(j, action.Digest, byNobody, j.Reason)
	case t.gate.opts.Asker != nil:
		return t.approve(ctx, j, action.Digest)
	case t.Can.Ask || t.req.OwnPrompt:
		o = j.stands()
		o.by = byAgent
		for _, opinion := range t.opinions {
			o.reason += " " + opinionText(opinion)
		}
		return o
	}
	return t.denyForNow(j, action.Digest, byNobody, j.Reason+" No editor is open to ask the user.")
}

// noteEffects remembers what a call that will run means for later ones.
func (t *trial) noteEffects(o outcome) {
	if o.verdict != policy.Allow {
		return // the agent's own prompt may yet refuse it
	}
	var made []string
	for _, r := range o.rulings {
		if r.call.Tool == policy.Skill {
			t.loadSkill(r.call.Input.Name)
		}
		for _, path := range r.MadeScratch() {
			if !slices.Contains(t.state.Scratch, path) {
				made = append(made, path)
			}
		}
	}
	if len(made) > 0 {
		_ = t.update(func(s *state.Session) {
			s.Scratch = append(s.Scratch, made...)
			s.Scratch = s.Scratch[max(0, len(s.Scratch)-maxScratch):]
		})
	}
}

// leave is the one exit of a request: it redacts, logs and answers.
func (t *trial) leave(o outcome) Answer {
	if o.verdict == policy.Allow {
		t.watch.allow(policy.Timeout)
		t.expectNothingNew()
		t.watch.allow(choreTime)
	}
	d := o.Decision
	d.Decision, d.Reason = o.verdict, o.reason
	answer := Answer{Decision: d.Redacted(t.redactor()), ByUser: o.by == byUser, Stop: o.stop}
	record := t.record(state.EventDecided, &answer.Decision)
	record.By, record.ID, record.Fingerprint, record.Authority = o.by, o.approval, o.action, o.authority
	if o.action == "" {
		record.Fingerprint = t.digest
	}
	t.watch.allow(choreTime) // a request that was given up has its record already
	if !o.repeated {
		t.log(record)
	}
	answer.Warning = strings.Join(t.warnings, " ")
	return answer
}

// record describes the request for the log; d is redacted already.
func (t *trial) record(event string, d *policy.Decision) state.Record {
	r := state.Record{
		Event: event, Cwd: t.clean(t.Cwd), Tool: t.clean(t.tool()), Subject: t.clean(t.subject("")),
		Risk: string(d.Risk), Rule: d.Rule, Mode: d.Mode, Reason: d.Reason,
	}
	if event == state.EventDecided {
		r.Decision = string(d.Decision)
	}
	return r
}
