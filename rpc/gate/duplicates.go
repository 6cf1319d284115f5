package gate

import (
	"context"
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/policy/effect"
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

// flight is a call that somebody is being asked about.
type flight struct {
	done    chan struct{}
	outcome outcome
}

// once runs consult, unless the same call is waiting for its answer already.
func (t *trial) once(ctx context.Context, j *judgment, consult func() outcome) outcome {
	if t.req.CallID == "" && !t.req.OwnPrompt {
		return consult()
	}
	g, key := t.gate, digest(t.key, t.req.CallID, t.digest)
	for {
		g.mu.Lock()
		first := g.waiting.flights[key]
		if first == nil {
			break
		}
		g.mu.Unlock()
		t.watch.pause()
		select {
		case <-ctx.Done():
		case <-first.done:
		}
		t.watch.allow(choreTime)
		if ctx.Err() != nil {
			return j.deny(byWithdraw, gaveUp)
		}
		if first.outcome.judgment != nil && first.outcome.by != byWithdraw {
			return first.outcome
		}
	}
	mine := &flight{done: make(chan struct{})}
	if g.waiting.flights == nil {
		g.waiting.flights = map[string]*flight{}
	}
	g.waiting.flights[key] = mine
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		delete(g.waiting.flights, key)
		g.mu.Unlock()
		close(mine.done)
	}()
	mine.outcome = consult()
	return mine.outcome
}

// remember keeps the answer to a call's first event for its later ones.
func (t *trial) remember(o outcome) {
	// An answer to the agent's own prompt is the last word on that call, and a
	// call that nobody could answer asks nobody twice.
	if t.req.OwnPrompt || o.verdict == policy.Deny && o.by != byUser && o.by != byTimeout {
		return
	}
	answer := state.Answer{
		Time: t.gate.now(), CallID: t.req.CallID, Digest: t.digest, Targets: t.targets(),
		Verdict: string(o.verdict), By: o.by, Reason: t.clean(o.reason), Stop: o.stop,
	}
	for _, r := range o.rulings {
		for _, part := range r.Parts {
			for _, e := range part.Effects {
				if e.Path != "" && len(answer.Targets) < maxTargets {
					answer.Targets = append(answer.Targets, fileTarget(e.Op == effect.Write || e.Op == effect.Delete, e.Path))
				}
			}
		}
	}
	_ = t.update(func(s *state.Session) {
		s.Answers = slices.DeleteFunc(s.Answers, t.forgotten)
		s.Answers = append(s.Answers[max(0, len(s.Answers)-maxAnswers+1):], answer)
	})
}

func (v *visit) forgotten(a state.Answer) bool {
	return v.gate.now().Sub(a.Time).Abs() > followUpWindow
}

// recall answers a later event of a call as its first was answered.
func (t *trial) recall(j *judgment) (outcome, bool) {
	for _, a := range slices.Backward(t.state.Answers) {
		var same bool
		switch {
		case t.forgotten(a):
		case t.req.OwnPrompt:
			known := func(target string) bool { return slices.Contains(a.Targets, target) }
			unknown := func(target string) bool { return !known(target) }
			same = a.Verdict == string(policy.Ask) && slices.ContainsFunc(t.targets(), known) ||
				a.Verdict == string(policy.Allow) && !slices.ContainsFunc(t.targets(), unknown) && t.mayAnswer(a)
		case a.CallID == "" || !open(&j.Decision) || a.Verdict == string(policy.Ask):
		case a.CallID == t.req.DerivedFrom:
			same = a.Verdict == string(policy.Allow) && t.mayAnswer(a)
		// These run their hooks side by side, so a twin meets the first while it
		// is pending. What comes later under the same id is a new call.
		case t.Agent == "claude" || t.Agent == "codex" || t.Agent == "gemini":
		default:
			same = a.CallID == t.req.CallID && a.Digest == t.digest && t.gate.now().Sub(a.Time).Abs() < duplicateWindow
		}
		if same {
			return outcome{judgment: j, verdict: policy.Verdict(a.Verdict), by: a.By, reason: a.Reason, stop: a.Stop, repeated: a.Verdict == string(policy.Ask)}, true
		}
	}
	return outcome{}, false
}

// mayAnswer reports whether whoever gave an earlier yes can give it for this
// request. A prompt that the user asked for is not the reviewer's to answer.
func (t *trial) mayAnswer(a state.Answer) bool { return t.req.MustAsk == "" || a.By == byUser }

// handedOver reports whether another registration of the hook has just left
// this call to the agent's prompt.
func (t *trial) handedOver() bool {
	return t.req.CallID != "" && slices.ContainsFunc(t.state.Answers, func(a state.Answer) bool {
		return a.Verdict == string(policy.Ask) && a.CallID == t.req.CallID && a.Digest == t.digest && t.gate.now().Sub(a.Time).Abs() < duplicateWindow
	})
}

// forgetEarlierYes is for a new call that needs no answer. It keeps the yes to
// an earlier call on the same target from answering the agent's prompt for this one.
func (t *trial) forgetEarlierYes() {
	if len(t.state.Answers) == 0 || t.req.OwnPrompt || t.req.DerivedFrom != "" {
		return
	}
	targets := t.targets()
	outdated := func(a state.Answer) bool {
		twin := a.CallID == t.req.CallID && t.gate.now().Sub(a.Time).Abs() < duplicateWindow
		return a.Verdict == string(policy.Allow) && !twin && slices.ContainsFunc(targets, func(target string) bool { return slices.Contains(a.Targets, target) })
	}
	if slices.ContainsFunc(t.state.Answers, outdated) {
		_ = t.update(func(s *state.Session) { s.Answers = slices.DeleteFunc(s.Answers, outdated) })
	}
}

// targets names what the calls act on, as coarsely as an agent's own prompt does.
func (t *trial) targets() []string {
	var targets []string
	for i := range t.calls {
		switch call := &t.calls[i]; call.Tool {
		case policy.Write, policy.Edit, policy.Delete:
			targets = append(targets, fileTarget(true, file.Join(call.Cwd, call.Input.Path)))
		case policy.Read, policy.List, policy.Search:
			targets = append(targets, fileTarget(false, file.Join(call.Cwd, call.Input.Path)))
		default:
			targets = append(targets, digest(call.Tool, call.Subject()))
		}
	}
	return targets
}

func fileTarget(changes bool, path string) string {
	if changes {
		return digest("change", path)
	}
	return digest("read", path)
}
