package gate

import (
	"context"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/rpc/reviewer"
	"gatepost/workspace/file"
)

// review consults the reviewer, if there is one. Unless that settles the
// judgment, its opinions are kept for the prompt.
func (p *pendingCall) review(ctx context.Context, j *judgment, action policy.Fingerprint) (o outcome, settled bool) {
	model := reviewer.New(p.session.View.Settings)
	if model == nil || j.imposed || !slices.ContainsFunc(j.calls, func(r judgedCall) bool { return r.Reviewable() }) {
		return o, false
	}
	if earlier := p.earlierOpinions(); earlier != nil {
		p.opinions = earlier
		return o, false
	}
	if p.session.FindSecrets(control.BriefSearch) != nil {
		return o, false // the reviewer could be sent a secret
	}
	words, cut := p.usersWords()
	calls := slices.Clone(j.calls)
	// The reviewer has a time limit of its own.
	p.watchdog.Idle(func() {
		for i, c := range calls {
			decision, opinion := policy.Review(ctx, model, policy.Case{
				Call: c.call, Decision: c.Decision, Fingerprint: action, Words: words, WordsCut: cut, Redactor: p.session.Redactor(),
			})
			calls[i].Decision = decision
			if opinion != nil {
				p.opinions = append(p.opinions, *opinion)
			}
		}
	})
	reviewed := combine(calls)
	switch {
	case ctx.Err() != nil:
		o = j.deny(control.ByWithdrawn, approval.GaveUp)
	case reviewed.Decision.Decision == policy.Ask:
		return o, false
	case reviewed.Decision.Decision == policy.Deny:
		o = p.denyForNow(j, action.Digest, control.ByReviewer, reviewed.Reason)
		o.judgment = reviewed
	default:
		// The review took a while, and vouches only for what it saw.
		now, _, change := p.rejudge(j, action.Digest)
		if !now.Open() {
			return now.asJudged(), true
		}
		if change != "" || now.Mode != j.Mode {
			return now.deny(control.ByReviewer, "This call's files or settings changed while it was being reviewed; make it again."), true
		}
		at := slices.IndexFunc(calls, func(r judgedCall) bool { return r.Rule == policy.ReviewerRule })
		reviewed.Rule = policy.ReviewerRule
		o = reviewed.allow(control.ByReviewer, calls[at].Reason)
	}
	o.authority = file.DigestList(words...)
	return o, true
}

// usersWords returns the user's own words, to this session or the one at the
// top of its family, and whether any of this turn's were shortened.
func (p *pendingCall) usersWords() (words []string, cut bool) {
	key := p.session.Key
	if ancestors, _ := p.ancestors(); len(ancestors) > 0 {
		key = ancestors[len(ancestors)-1].Key
	}
	messages, err := p.control.Store.Messages(key)
	for _, said := range messages {
		words = append(words, said.Text)
		cut = cut || said.Cut && said.Turn == messages[len(messages)-1].Turn
	}
	return words, cut || err != nil
}

// opinionTexts words a reviewer's opinions for a prompt.
func opinionTexts(opinions []policy.Opinion) (texts []string) {
	for _, o := range opinions {
		switch {
		case o.Failed:
			texts = append(texts, "The reviewer gave no answer: "+o.Reason)
		case o.Overruled != "":
			texts = append(texts, "The reviewer would allow it: "+o.Reason+" "+o.Overruled)
		default:
			texts = append(texts, "The reviewer says "+string(o.Verdict)+": "+o.Reason)
		}
	}
	return texts
}
