package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// The limits on pending approvals.
const (
	maxPending      = 100       // for one session
	maxPendingBytes = 256 << 20 // in all
)

// clockCheck is how often a pending approval looks at the wall clock, and at
// what the command line may have done to its session.
const clockCheck = 500 * time.Millisecond

const gaveUp = "The agent stopped waiting before the user answered."

// ErrEditorLost, as the cause of a request's context, says that it was not the
// agent that gave up.
var ErrEditorLost = errors.New("the editor closed")

// waiting accounts for pending approvals. Gate.mu guards it.
type waiting struct {
	count map[string]int // by session
	bytes int
	// previewBytes are apart, so that a preview never changes a verdict.
	previewBytes int
	flights      map[string]*flight
}

// admit makes room for one approval, or names the limit that it would pass.
func (g *Gate) admit(key string, size int) (release func(), err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	w := &g.waiting
	if w.count[key] >= maxPending {
		return nil, fmt.Errorf("%d approvals are pending in this session, which is the limit", maxPending)
	}
	if w.bytes+size > maxPendingBytes {
		return nil, fmt.Errorf("pending approvals would hold more than the limit of %d MiB", maxPendingBytes>>20)
	}
	if w.count == nil {
		w.count = map[string]int{}
	}
	w.count[key]++
	w.bytes += size
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		w.bytes -= size
		w.count[key]--
		if w.count[key] == 0 {
			delete(w.count, key)
		}
	}, nil
}

// hold counts the bytes of a preview until ctx ends, if there is room for them.
func (g *Gate) hold(ctx context.Context, bytes int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.waiting.bytes+g.waiting.previewBytes+bytes > maxPendingBytes {
		return false
	}
	g.waiting.previewBytes += bytes
	context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.waiting.previewBytes -= bytes
	})
	return true
}

func (t *trial) size() (bytes int) {
	for i := range t.calls {
		in := &t.calls[i].Input
		bytes += len(t.calls[i].Subject()) + len(t.calls[i].Purpose) + len(in.Arguments) + len(in.Pattern)
		if in.Content != nil {
			bytes += len(*in.Content)
		}
		for _, edit := range in.Edits {
			bytes += len(edit.Old) + len(edit.New)
		}
	}
	return bytes
}

// approve asks the user, and again whenever what they were shown is out of date.
func (t *trial) approve(ctx context.Context, j *judgment, action string) outcome {
	release, err := t.gate.admit(t.key, t.size())
	if err != nil {
		return j.deny(byLimit, "Gatepost cannot ask about this call: "+err.Error()+". Wait for the user to answer them.")
	}
	defer release()
	deadline := t.gate.now().Add(t.view.Settings.ApprovalTimeout)
	for q := t.question(j, action, deadline, ""); ; {
		record := t.record(state.EventAsked, new(q.Redacted(t.redactor())))
		record.ID, record.Fingerprint, record.Owner = q.approval.ID, q.action, t.gate.self()
		t.log(record)
		o, next := t.put(ctx, q)
		o.approval, o.action = q.approval.ID, q.action
		if next == nil {
			return o
		}
		record.Event, record.By, record.Reason, record.Owner = state.EventSuperseded, "", next.approval.Warnings[0], t.gate.self()
		t.log(record)
		q = next
	}
}

// reply is what an Asker returned.
type reply struct {
	wire.Answer
	err error
}

// show starts an approval. Calling withdraw ends it, and waits until it is off the screen.
func (g *Gate) show(ctx context.Context, approval *wire.Approval, updates <-chan *wire.Approval) (replies <-chan reply, withdraw func(why string)) {
	asking, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	answered, done := make(chan reply, 1), make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if fault := recover(); fault != nil {
				answered <- reply{err: fmt.Errorf("%v", fault)}
			}
		}()
		answer, err := g.opts.Asker.Ask(asking, approval, updates)
		answered <- reply{answer, err}
	}()
	return answered, func(why string) {
		cancel(errors.New(why))
		<-done
	}
}

// put shows one question until it is settled, or must give way to the next.
func (t *trial) put(ctx context.Context, q *question) (o outcome, next *question) {
	g := t.gate
	previewing, stopPreview := context.WithCancel(ctx)
	defer stopPreview()
	updates := t.preview(previewing, q)
	replies, withdraw := g.show(ctx, q.approval, updates)
	why := "Gatepost failed."
	defer func() { withdraw(why) }()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), errHung) {
			withdraw("The call was denied: " + errHung.Error() + ".")
		}
	})()
	tick := time.NewTicker(clockCheck)
	defer tick.Stop()
	for look := false; ; {
		if look {
			o, next = t.rejudge(q)
			if next != nil {
				why = next.approval.Warnings[0]
				return o, next
			} else if o.judgment != nil {
				why = "No longer needs an answer. " + display.Visible(t.clean(o.reason))
				return o, nil
			}
		}
		var answer *reply
		ticked := false
		t.watch.pause()
		select {
		case r := <-replies:
			answer = &r
		case <-t.reloaded:
			look = true
		case <-tick.C:
			ticked = true
		case <-ctx.Done():
		}
		t.watch.allow(choreTime)
		if ticked {
			look = t.sessionChanged()
		}
		if cause := context.Cause(ctx); errors.Is(cause, ErrEditorLost) {
			answer = &reply{err: cause}
		} else if cause != nil {
			why = gaveUp
			return q.deny(byWithdraw, gaveUp), nil
		}
		switch {
		case g.now().After(q.approval.Expires):
			why = "Nobody answered in time, so the call was denied."
			reason := fmt.Sprintf("%s The user did not answer within %v.", q.Reason, t.view.Settings.ApprovalTimeout)
			return t.denyForNow(q.judgment, q.action, byTimeout, reason), nil
		case answer != nil && answer.err != nil:
			return t.denyForNow(q.judgment, q.action, byFault, q.Reason+" The editor was lost before the user answered."), nil
		case answer != nil:
			return t.answered(q, answer.Answer)
		}
	}
}

// sessionChanged reports a change that another process made to the session.
func (t *trial) sessionChanged() bool {
	now, err := t.gate.sessions.Load(t.key)
	return err == nil && now.Started != 0 && (now.ModeSet != t.state.ModeSet || now.Planning != t.state.Planning ||
		len(now.Grants) != len(t.state.Grants) || !slices.Equal(now.Directories, t.state.Directories))
}

// reconsider makes the verdict again. If the call is still open, stale says
// how it now differs from the judgment and the action that somebody was shown.
func (t *trial) reconsider(shown *judgment, action string) (now *judgment, newAction, stale string) {
	t.reloaded = t.gate.reloads()
	t.refresh()
	now = t.judge()
	if !open(&now.Decision) {
		return now, "", ""
	}
	asked := map[[4]string]bool{}
	identity := func(f policy.Finding) [4]string { return [4]string{string(f.Kind), string(f.Step), f.Part, f.Path} }
	for _, f := range shown.asks() {
		asked[identity(f)] = true
	}
	newAction = t.fingerprint(now).Digest
	if newAction != action {
		stale = "A file that this call runs or changes was modified while you were deciding."
	} else if slices.ContainsFunc(now.asks(), func(f policy.Finding) bool { return !asked[identity(f)] }) {
		stale = "The reasons for asking changed while you were deciding."
	}
	return now, newAction, stale
}

// rejudge returns an outcome if q needs no answer any more, a new question if
// it no longer tells the truth, and otherwise neither.
func (t *trial) rejudge(q *question) (outcome, *question) {
	now, action, stale := t.reconsider(q.judgment, q.action)
	if now.Decision.Decision != policy.Ask {
		return now.stands(), nil
	} else if stale != "" {
		t.opinions = nil
		return outcome{}, t.question(now, action, q.approval.Expires, stale)
	}
	return outcome{}, nil
}

// answered acts on the user's choice. A yes counts only for what was shown.
func (t *trial) answered(q *question, answer wire.Answer) (outcome, *question) {
	at := slices.IndexFunc(q.approval.Choices, func(c wire.Choice) bool { return c.ID == answer.Choice })
	if at < 0 {
		return q.deny(byFault, "The editor sent an answer that was not offered."), nil
	}
	if !q.approval.Choices[at].Allows {
		return t.rejected(q, answer), nil
	}
	t.ws.Invalidate()
	o, next := t.rejudge(q)
	if next != nil || o.verdict == policy.Deny {
		return o, next
	}
	return t.allowed(q, answer.Choice), nil
}
