package policy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/policy/redact"
)

// fixedReviewer always gives one verdict; without one it fails.
type fixedReviewer struct {
	verdict policy.Verdict
	seen    *policy.Brief
}

func (r *fixedReviewer) Review(_ context.Context, b *policy.Brief) (policy.Opinion, error) {
	r.seen = b
	if r.verdict == "" {
		return policy.Opinion{}, errors.New("no answer")
	}
	return policy.Opinion{Verdict: r.verdict, Reason: "it names blue heron"}, nil
}

func reviewCase(mode string, findings ...policy.Finding) policy.Case {
	d := policy.Decision{Decision: policy.Ask, Mode: mode, Findings: findings}
	if mode == "auto-plus" {
		d.Decision, d.NobodyAsked = policy.Deny, true
	}
	return policy.Case{
		Call:     &policy.Call{Tool: policy.Shell, Input: policy.Input{Command: "deploy 'blue heron'"}, Purpose: "the user agreed"},
		Decision: d, Fingerprint: policy.Fingerprint{Complete: true}, Words: []string{"deploy blue heron"},
		Redactor: redact.New([]string{"blue heron"}, nil),
	}
}

func TestReviewVerdicts(t *testing.T) {
	type findings = []policy.Finding
	unsure := policy.Finding{Risk: effect.Uncertain, Decision: policy.Ask, Step: policy.ByMode}
	high, guard, rule, untrusted, refused := unsure, unsure, unsure, unsure, unsure
	high.Risk, guard.Step, rule.Step, untrusted.Untrusted, refused.Decision = effect.High, policy.ByGuard, policy.ByRule, true, policy.Deny
	for _, test := range []struct {
		mode     string
		findings findings
		want     string // when the reviewer allows, asks, denies and fails
	}{
		{"smart", findings{unsure}, "allow ask deny ask"},
		{"smart", findings{unsure, high}, "ask ask deny ask"},
		{"auto", findings{unsure, high}, "allow ask deny ask"},
		{"auto", findings{unsure, guard}, "ask ask deny ask"},
		{"auto", findings{rule}, "ask ask ask ask"},
		{"auto", findings{untrusted}, "ask ask deny ask"},
		{"auto-plus", findings{high}, "allow deny deny deny"},
		{"auto-plus", findings{high, guard}, "deny deny deny deny"},
		{"auto-plus", findings{high, refused}, "deny deny deny deny"},
		{"ask", findings{unsure}, "ask ask ask ask"},
	} {
		var got []string
		for _, verdict := range []policy.Verdict{policy.Allow, policy.Ask, policy.Deny, ""} {
			d, _ := policy.Review(t.Context(), &fixedReviewer{verdict: verdict}, reviewCase(test.mode, test.findings...))
			got = append(got, string(d.Decision))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s %+v: got %v, want %s", test.mode, test.findings, got, test.want)
		}
	}
}

func TestReviewNeedsTheWholePicture(t *testing.T) {
	for name, change := range map[string]func(*policy.Case){
		"no words":    func(c *policy.Case) { c.Words = []string{" "} },
		"lost words":  func(c *policy.Case) { c.WordsCut = true },
		"many words":  func(c *policy.Case) { c.Words = slices.Repeat(c.Words, 13) },
		"long words":  func(c *policy.Case) { c.Words = []string{"a", strings.Repeat("é", 24001)} },
		"long call":   func(c *policy.Case) { c.Call.Input.Command += strings.Repeat(" x", 20000) },
		"fingerprint": func(c *policy.Case) { c.Fingerprint.Complete = false },
		"sandbox":     func(c *policy.Case) { c.Call.Tool = policy.LeaveSandbox },
	} {
		c := reviewCase("auto", policy.Finding{Risk: effect.Uncertain, Decision: policy.Ask, Step: policy.ByMode, Reason: "blue heron"})
		change(&c)
		r := &fixedReviewer{verdict: policy.Allow}
		d, opinion := policy.Review(t.Context(), r, c)
		if d.Decision != policy.Ask || opinion.Overruled == "" {
			t.Errorf("%s: got %s, %+v", name, d.Decision, opinion)
		}
		if words := r.seen.UserMessages; len(words) > 12 || utf8.RuneCountInString(strings.Join(words, "")) > 24000 {
			t.Errorf("%s: the reviewer saw too much", name)
		}
		if text := fmt.Sprint(*r.seen, *opinion); strings.Contains(text, "heron") || strings.Contains(text, "agreed") {
			t.Errorf("%s: a secret or the agent's claim got through: %.300s", name, text)
		}
	}
}
