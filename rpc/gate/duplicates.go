package gate

import (
	"context"
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// One call can reach the gate several times: through two registrations of the
// hook, as the agent's own prompt, or spelled out as another call.
const (
	duplicateWindow = 5 * time.Second
	// followUpWindow is long, as an agent may have other calls approved in between.
	followUpWindow = 15 * time.Minute
	maxAnswers     = 16
	maxTargets     = 64
)

// askedCall is a call that somebody is being asked about.
type askedCall struct {
	done    chan struct{}
	outcome outcome
	amended *amendment // what the outcome is about, if not the call as it was made
}

// askOnce runs ask, unless the same call is waiting for its answer already.
func (p *pendingCall) askOnce(ctx context.Context, j *judgment, ask func() outcome) outcome {
	if p.request.CallID == "" && !p.request.OwnPrompt {
		return ask()
	}
	key := file.DigestList(p.session.Key, p.request.CallID, p.digest)
	for {
		asked, first := p.joinAsking(key)
		if first {
			defer p.endAsking(key, asked)
			asked.outcome = ask()
			asked.amended = p.amended
			return asked.outcome
		}
		p.watchdog.Idle(func() {
			select {
			case <-ctx.Done():
			case <-asked.done:
			}
		})
		if ctx.Err() != nil {
			return j.deny(control.ByWithdrawn, approval.GaveUp)
		}
		if asked.outcome.judgment != nil && asked.outcome.by != control.ByWithdrawn && (asked.amended == nil || p.caller.Can.Amend) {
			p.adopt(asked.amended)
			return asked.outcome
		}
	}
}

// joinAsking returns the call that waits under key. If it is the first, the caller must ask.
func (g *Gate) joinAsking(key string) (asked *askedCall, first bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if asked := g.asking[key]; asked != nil {
		return asked, false
	}
	if g.asking == nil {
		g.asking = map[string]*askedCall{}
	}
	g.asking[key] = &askedCall{done: make(chan struct{})}
	return g.asking[key], true
}

func (g *Gate) endAsking(key string, asked *askedCall) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.asking, key)
	close(asked.done)
}

// remember keeps the answer to a call's first event for its later ones.
func (p *pendingCall) remember(o outcome) {
	// An answer to the agent's own prompt is the last word on that call, and a
	// call that nobody could answer asks nobody twice.
	if p.atOwnPrompt() || o.verdict == policy.Deny && o.by != control.ByUser && o.by != control.ByTimeout {
		return
	}
	if o.by == control.ByDeferred {
		p.noteDeferral()
		return
	}
	answer := state.Answer{
		Time: p.control.Now(), CallID: p.request.CallID, Digest: p.digest, Targets: p.targets(),
		Verdict: string(o.verdict), By: o.by, Reason: p.session.Redact(o.reason), Stop: o.stop,
	}
	for _, r := range o.calls {
		for _, part := range r.Parts {
			for _, e := range part.Effects {
				if e.Path != "" && len(answer.Targets) < maxTargets {
					answer.Targets = append(answer.Targets, fileTarget(e.Op == effect.Write || e.Op == effect.Delete, e.Path))
				}
			}
		}
	}
	p.keepAnswer(answer)
}

func (p *pendingCall) keepAnswer(answer state.Answer) {
	_ = p.session.Update(func(s *state.Session) {
		s.Answers = slices.DeleteFunc(s.Answers, p.forgotten)
		s.Answers = newest(append(s.Answers, answer), maxAnswers)
	})
}

func (m *message) forgotten(a state.Answer) bool {
	return m.control.Now().Sub(a.Time).Abs() > followUpWindow
}

// recall answers a later event of a call as its first was answered.
func (p *pendingCall) recall(j *judgment) (outcome, bool) {
	for _, a := range slices.Backward(p.session.State.Answers) {
		if !p.forgotten(a) && p.isAnsweredBy(a, j) {
			verdict := policy.Verdict(a.Verdict)
			return outcome{judgment: j, verdict: verdict, by: a.By, reason: a.Reason, stop: a.Stop, logged: verdict == policy.Ask}, true
		}
	}
	return outcome{}, false
}

// isAnsweredBy reports whether the request is a later event of the call that got an answer.
func (p *pendingCall) isAnsweredBy(a state.Answer, j *judgment) bool {
	verdict := policy.Verdict(a.Verdict)
	known := func(target string) bool { return slices.Contains(a.Targets, target) }
	unknown := func(target string) bool { return !known(target) }
	switch {
	case a.By == control.ByDeferred:
		return false
	case p.request.OwnPrompt && verdict == policy.Ask:
		return slices.ContainsFunc(p.targets(), known)
	case p.request.OwnPrompt:
		return verdict == policy.Allow && !slices.ContainsFunc(p.targets(), unknown) && p.mayAnswer(a)
	case a.CallID == "" || !j.Open() || verdict == policy.Ask:
		return false
	case a.CallID == p.request.DerivedFrom:
		return verdict == policy.Allow && p.mayAnswer(a)
	}
	return !agent.Named(p.caller.Agent).ParallelHooks && p.justAnswered(a) && a.Digest == p.digest
}

// justAnswered reports whether an answer was given a moment ago, under this request's id.
func (p *pendingCall) justAnswered(a state.Answer) bool {
	return a.CallID == p.request.CallID && p.control.Now().Sub(a.Time).Abs() < duplicateWindow
}

// mayAnswer reports whether whoever gave an earlier yes can give it for this
// request. A prompt that the user asked for, or for leaving a sandbox, is not the reviewer's to answer.
func (p *pendingCall) mayAnswer(a state.Answer) bool {
	loosensSandbox := slices.ContainsFunc(p.calls, isLeaveSandbox) && p.request.OwnPrompt
	return p.request.MustAsk == "" && !loosensSandbox || a.By == control.ByUser
}

// handedOver reports whether another registration of the hook has just left
// this call to the agent's prompt.
func (p *pendingCall) handedOver() bool {
	return p.request.CallID != "" && slices.ContainsFunc(p.session.State.Answers, func(a state.Answer) bool {
		return a.Verdict == string(policy.Ask) && p.justAnswered(a) && a.Digest == p.digest
	})
}

// forgetEarlierYes is for a new call that needs no answer. It keeps the yes to
// an earlier call on the same target from answering the agent's prompt for this one.
func (p *pendingCall) forgetEarlierYes() {
	if len(p.session.State.Answers) == 0 || p.request.OwnPrompt || p.request.DerivedFrom != "" {
		return
	}
	targets := p.targets()
	outdated := func(a state.Answer) bool {
		return a.Verdict == string(policy.Allow) && !p.justAnswered(a) && slices.ContainsFunc(targets, func(target string) bool { return slices.Contains(a.Targets, target) })
	}
	if slices.ContainsFunc(p.session.State.Answers, outdated) {
		_ = p.session.Update(func(s *state.Session) { s.Answers = slices.DeleteFunc(s.Answers, outdated) })
	}
}

// targets names what the calls act on, as coarsely as an agent's own prompt does.
func (p *pendingCall) targets() []string {
	var targets []string
	for i := range p.calls {
		switch call := &p.calls[i]; call.Tool {
		case policy.Write, policy.Edit, policy.Delete:
			targets = append(targets, fileTarget(true, file.Join(call.Cwd, call.Input.Path)))
		case policy.Read, policy.List, policy.Search:
			targets = append(targets, fileTarget(false, file.Join(call.Cwd, call.Input.Path)))
		default:
			tool := call.Tool
			if p.leavesAgentsSandbox(call) {
				tool = policy.Shell // a yes to the line is the one answer that it needs
			}
			targets = append(targets, file.DigestList(tool, call.Subject()))
		}
	}
	return targets
}

func fileTarget(changes bool, path string) string {
	if changes {
		return file.DigestList("change", path)
	}
	return file.DigestList("read", path)
}
