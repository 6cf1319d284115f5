package policy

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy/effect"
	"gatepost/policy/redact"
)

// Limits on what a reviewer is shown.
const (
	MaxReviewMessages = 12    // of the user's
	MaxReviewWords    = 24000 // characters in those messages
	maxReviewCall     = 32000 // characters of the call, as JSON
	maxReviewFindings = 50
	maxReviewReason   = 400 // characters
)

// ReviewerRule is the Rule of a decision that the reviewer made.
const ReviewerRule = "reviewer"

// Reviewer gives a second opinion on a call that the mode would ask about.
type Reviewer interface {
	// Review returns an error, fit to show the user, when it has no opinion.
	Review(ctx context.Context, brief *Brief) (Opinion, error)
}

// Brief is all that a reviewer sees. It is redacted and bounded.
type Brief struct {
	// UserMessages are the only authority: the user's own words, oldest first.
	UserMessages []string `json:"userMessages"`
	Project      string   `json:"project"`
	Call         string   `json:"call"` // as JSON
	Findings     []string `json:"findings"`
}

// Opinion is a reviewer's answer.
type Opinion struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Failed is set when the reviewer gave no answer; Reason then says why.
	Failed bool `json:"failed,omitzero"`
	// Overruled says why an allow was not enough.
	Overruled string `json:"overruled,omitempty"`
}

// Case is a judged call, with what is needed to review it.
type Case struct {
	Call        *Call
	Decision    Decision
	Fingerprint Fingerprint
	// Words are the user's own messages, oldest first, and never tool output.
	Words []string
	// WordsCut is set when some of them were lost or shortened.
	WordsCut bool
	Redactor *redact.Redactor
}

// Reviewable reports whether a reviewer has a say: the mode uses one, the mode
// itself asks about some finding, and nothing refuses the call.
func (d *Decision) Reviewable() bool {
	m, _ := parseMode(d.Mode)
	if !d.Open() || m < smartMode || m == fullMode {
		return false
	}
	refused := slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Decision == Deny })
	return !refused && slices.ContainsFunc(d.Findings, func(f Finding) bool {
		isEditToShow := f.Deferred && f.Risk == effect.Low
		return f.Decision == Ask && f.Step == ByMode && !isEditToShow
	})
}

// Review consults r and returns the decision that follows, with the opinion for
// the prompt and the log. With a nil r, or a decision that is not Reviewable,
// the decision stands and the opinion is nil.
func Review(ctx context.Context, r Reviewer, c Case) (Decision, *Opinion) {
	d := c.Decision
	if r == nil || !d.Reviewable() {
		return d, nil
	}
	brief, gap := c.brief()
	opinion, err := r.Review(ctx, brief)
	if err != nil {
		opinion = Opinion{Verdict: Ask, Reason: err.Error(), Failed: true}
	}
	opinion.Reason, _ = cutRunes(strings.Join(strings.Fields(c.Redactor.String(opinion.Reason)), " "), maxReviewReason)
	reason := strings.TrimRight(opinion.Reason, ".") + "."
	if opinion.Verdict == Allow {
		opinion.Overruled = c.needsUser(gap)
	}
	switch {
	case opinion.Verdict == Deny:
		d = d.reviewed(Deny, "Denied by the permission reviewer: "+reason+" Take another approach if there is one.")
	case opinion.Verdict == Allow && opinion.Overruled == "":
		d = d.reviewed(Allow, "Allowed by the permission reviewer: "+reason)
	case d.NobodyAsked:
		if opinion.Overruled != "" {
			reason = opinion.Overruled
		}
		d.Reason += " The reviewer did not clear it: " + reason
	}
	return d, &opinion
}

// reviewed settles the findings that the mode asked about.
func (d Decision) reviewed(verdict Verdict, reason string) Decision {
	d.Decision, d.NobodyAsked, d.Deferred = verdict, false, false
	d.Rule, d.Reason = ReviewerRule, reason
	d.Findings = slices.Clone(d.Findings)
	for i, f := range d.Findings {
		if f.Decision == Ask && f.Step == ByMode {
			d.Findings[i].Decision, d.Findings[i].Deferred = verdict, false
		}
	}
	return d
}

// needsUser says why a reviewer's allow cannot settle the case, or is empty.
// gap is what the reviewer was not shown.
func (c *Case) needsUser(gap string) string {
	if c.Call.Tool == LeaveSandbox || c.Call.Tool == UseNetwork || c.Call.Tool == Connect {
		return "Only the user can loosen the sandbox."
	}
	for _, f := range c.Decision.Findings {
		switch {
		case f.Decision != Ask:
		case f.Untrusted:
			return "The workspace is not trusted."
		case f.Step != ByMode:
			return "A rule or guard asks for the user."
		case (c.Decision.Mode == "smart" || c.Decision.Mode == "reversible") && f.Risk != effect.Uncertain:
			return "In " + c.Decision.Mode + " mode the reviewer allows only uncertain calls."
		case f.Risk == effect.Fatal:
			return "The call is forbidden."
		}
	}
	if gap == "" && !c.Fingerprint.Complete {
		return "What the call runs could not be fully identified."
	}
	return gap
}

// brief returns what the reviewer is shown, and a sentence on what is missing from it.
func (c *Case) brief() (b *Brief, gap string) {
	clean := c.Redactor.String
	b = &Brief{Project: clean(c.Decision.Root)}

	call, err := c.Call.forReview()
	var cut bool
	b.Call, cut = cutRunes(string(c.Redactor.JSON(call)), maxReviewCall)
	if cut || err != nil {
		gap = "The reviewer could not be shown the whole call."
	}
	for _, f := range c.Decision.Findings {
		if f.Decision == Ask && len(b.Findings) < maxReviewFindings {
			text, _ := cutRunes(clean(f.Reason), maxReviewReason)
			b.Findings = append(b.Findings, string(f.Kind)+" ("+string(f.Risk)+" risk): "+text)
		}
	}

	room, cut := MaxReviewWords, c.WordsCut
	for _, message := range slices.Backward(c.Words) {
		if strings.TrimSpace(message) == "" {
			continue
		}
		if room == 0 || len(b.UserMessages) == MaxReviewMessages {
			cut = true
			break
		}
		text, short := cutRunes(clean(message), room)
		b.UserMessages = append(b.UserMessages, text)
		room, cut = room-utf8.RuneCountInString(text), cut || short
	}
	slices.Reverse(b.UserMessages)
	if len(b.UserMessages) == 0 {
		gap = "The reviewer has not seen what the user asked for."
	} else if cut {
		gap = "The reviewer saw only part of what the user asked for."
	}
	return b, gap
}

// forReview encodes the call without the agent's own account of its purpose.
func (c *Call) forReview() ([]byte, error) {
	return json.Marshal(Call{Tool: c.Tool, Input: c.Input, Cwd: c.Cwd}, jsontext.AllowInvalidUTF8(true))
}

// cutRunes shortens text to at most limit characters, the last of them an ellipsis.
func cutRunes(text string, limit int) (string, bool) {
	count, previous := 0, 0
	for i := range text {
		count++
		if count > limit {
			return text[:previous] + "…", true
		}
		previous = i
	}
	return text, false
}
