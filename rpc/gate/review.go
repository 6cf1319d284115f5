package gate

import (
	"context"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/reviewer"
)

// review consults the reviewer, if there is one. Unless that settles the
// judgment, its opinions are kept for the prompt.
func (t *trial) review(ctx context.Context, j *judgment, action policy.Fingerprint) (o outcome, settled bool) {
	model := reviewer.New(t.view.Settings)
	if model == nil || j.imposed || !slices.ContainsFunc(j.rulings, func(r ruling) bool { return r.Reviewable() }) {
		return o, false
	}
	redactor := t.redactor()
	if t.unlisted != nil {
		return o, false
	}
	words, cut := t.authority()
	rulings := slices.Clone(j.rulings)
	t.watch.pause() // the reviewer has a time limit of its own
	for i, r := range rulings {
		var opinion *policy.Opinion
		rulings[i].Decision, opinion = policy.Review(ctx, model, policy.Case{
			Call: r.call, Decision: r.Decision, Fingerprint: action, Words: words, WordsCut: cut, Redactor: redactor,
		})
		if opinion != nil {
			t.opinions = append(t.opinions, *opinion)
		}
	}
	t.watch.allow(choreTime)
	reviewed := combine(rulings)
	switch {
	case ctx.Err() != nil:
		o = j.deny(byWithdraw, gaveUp)
	case reviewed.Decision.Decision == policy.Ask:
		return o, false
	case reviewed.Decision.Decision == policy.Deny:
		o = t.denyForNow(j, action.Digest, byReviewer, reviewed.Reason)
		o.judgment = reviewed
	default:
		// The review took a while, and vouches only for what it saw.
		if now, _, stale := t.reconsider(j, action.Digest); !open(&now.Decision) {
			return now.stands(), true
		} else if stale != "" || now.Mode != j.Mode {
			return now.deny(byReviewer, "This call's files or settings changed while it was being reviewed; make it again."), true
		}
		at := slices.IndexFunc(rulings, func(r ruling) bool { return r.Rule == policy.ReviewerRule })
		reviewed.Rule = policy.ReviewerRule
		o = reviewed.allow(byReviewer, rulings[at].Reason)
	}
	o.authority = digest(words...)
	return o, true
}

// authority returns the user's own words, to this session or the one at the
// top of its family, and whether any of this turn's were shortened.
func (t *trial) authority() (words []string, cut bool) {
	key := t.key
	if ancestors, _ := t.ancestors(); len(ancestors) > 0 {
		key = ancestors[len(ancestors)-1].Key
	}
	messages, err := t.gate.sessions.Messages(key)
	for _, m := range messages {
		words = append(words, m.Text)
		cut = cut || m.Cut && m.Turn == messages[len(messages)-1].Turn
	}
	return words, cut || err != nil
}

// opinionText words a reviewer's opinion for the prompt.
func opinionText(o policy.Opinion) string {
	switch {
	case o.Failed:
		return "The reviewer gave no answer: " + o.Reason
	case o.Overruled != "":
		return "The reviewer would allow it: " + o.Reason + " " + o.Overruled
	}
	return "The reviewer says " + string(o.Verdict) + ": " + o.Reason
}
