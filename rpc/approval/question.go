package approval

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/policy/redact"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/display"
)

// maxFindings is how many findings a prompt lists.
const maxFindings = 50

// Asking says who asks and where. Its texts, and those of what embeds it, are not yet redacted.
type Asking struct {
	Agent string
	// SubAgent is set for a sub-agent, and SubAgentType if its kind is known.
	SubAgent     bool
	SubAgentType string
	// SessionName is what a person knows the session by. With Alone, the title leaves it out.
	SessionName string
	Alone       bool
	View        *workspace.View
	Redactor    *redact.Redactor
	Expires     time.Time
}

// Question is a tool call that needs the user's answer.
type Question struct {
	Asking
	Session  string // its key
	Calls    []Analysed
	Subject  string
	Decision policy.Decision // with the findings of all Calls
	Offers   Offers
	Warnings []string
	// Undo says what undo can take back, if it covers the call.
	Undo string
	// PassesOnAmendment is set if the agent would run the user's version of the call.
	PassesOnAmendment bool
}

// Analysed is a call, with what it was understood to do.
type Analysed struct {
	*policy.Call
	Parts []effect.Part
}

// ForCall words a question for the user.
func (q *Queue) ForCall(question *Question) *Prompt {
	first, last := question.Calls[0], question.Calls[len(question.Calls)-1]
	a := question.begin(wire.KindCall, "wants to "+deed(last.Tool))
	a.Session = question.Session
	a.Worktree, a.Cwd = filepath.Base(question.View.Top), first.Cwd
	a.Tool, a.Subject.Full, a.Purpose = last.Tool, question.Subject, first.Purpose
	a.Undo = question.Undo
	if last.Tool == policy.Patch {
		a.Subject.Full = PatchedFiles(last.Input.Patch, last.Cwd)
	}
	a.Choices = choices(question.Offers, question.View)
	a.Warnings = append(a.Warnings, question.Warnings...)
	if server := question.Offers.Server; server != nil {
		a.Warnings = append(a.Warnings, "The server "+server.Name+" is: "+cmp.Or(server.Summary, "not defined in any file that Gatepost can read"))
	}

	asks := question.Decision.Asks()
	slices.SortStableFunc(asks, byHarm)
	a.Risk, a.Reason = string(question.Decision.Risk), worstReason(question.Decision.Reason, asks)
	if len(asks) > maxFindings {
		a.Warnings = append(a.Warnings, fmt.Sprintf("Only the %d most severe of %d findings are listed.", maxFindings, len(asks)))
		asks = asks[:maxFindings]
	}
	for _, f := range asks {
		a.Findings = append(a.Findings, wire.Finding{Kind: string(f.Kind), Risk: string(f.Risk), Part: f.Part, Reason: f.Reason, Source: sourceText(f.Source)})
	}

	makeSafe(a, question.Redactor)
	a.Explanation = explain(a, question.Decision.Mode, tips(asks, question.Offers.Presets))
	a.Amend = amendable(question, a.Subject.Full)
	return &Prompt{
		Approval: a, preview: newPreviewer(question), changes: changedFiles(question.Calls),
		nameFile: func(path string) string {
			return display.Visible(question.Redactor.String(display.Path(path, question.View.Top, "")))
		},
	}
}

// ForProposal words an agent's proposal to change the user's settings.
func ForProposal(asking Asking, changes, reason string) *Prompt {
	a := asking.begin(wire.KindProposal, "proposes to change your Gatepost settings")
	a.Tool, a.Subject.Full, a.Purpose = policy.Propose, changes, reason
	a.Risk, a.Reason = string(effect.High), "Settings decide what agents may do, so only you can change them."
	a.Choices = []wire.Choice{
		{ID: wire.AllowOnce, Label: "Apply", Key: "a", Allows: true, Covers: "Saves exactly this change to your settings."},
		{ID: wire.Reject, Label: "Reject", Key: "r", Covers: "Changes nothing."},
		{ID: wire.RejectWithNote, Label: "Reject with a note", Key: "n", Note: true, Covers: "Changes nothing, and tells the agent why."},
	}
	makeSafe(a, asking.Redactor)
	a.Explanation = Explain(a)
	return &Prompt{Approval: a}
}

// begin returns an approval whose title says who, in which folder, does what.
func (asking *Asking) begin(kind, does string) *wire.Approval {
	who := AgentTitle(asking.Agent)
	if asking.SubAgentType != "" {
		who += " (sub-agent " + display.Summary(asking.SubAgentType) + ")"
	} else if asking.SubAgent {
		who += " (a sub-agent)"
	}
	who += " in " + PlaceName(asking.View.Root, asking.View.Top)
	if asking.SessionName != "" && !asking.Alone {
		who += " (" + asking.SessionName + ")"
	}
	return &wire.Approval{
		ID: NewID(), Kind: kind, Agent: asking.Agent, SessionName: asking.SessionName, Expires: asking.Expires,
		Title:    who + " " + does,
		Findings: []wire.Finding{}, Warnings: []string{},
	}
}

// makeSafe is the one exit of an approval's texts: it takes the secrets out, and
// then shortens and escapes them. It also says whose claim the Purpose is.
func makeSafe(a *wire.Approval, redactor *redact.Redactor) {
	hide := func(text string) string { return strings.ToValidUTF8(redactor.String(text), "\uFFFD") }
	lines := []*string{&a.Agent, &a.Title, &a.Worktree, &a.Cwd, &a.Tool, &a.Reason, &a.SessionName, &a.Undo}
	for i := range a.Warnings {
		lines = append(lines, &a.Warnings[i])
	}
	for i := range a.Choices {
		choice := &a.Choices[i]
		lines = append(lines, &choice.Label, &choice.Covers, &choice.Confirm)
	}
	for i := range a.Findings {
		finding := &a.Findings[i]
		finding.Part = display.Summary(hide(finding.Part))
		lines = append(lines, &finding.Reason, &finding.Source)
	}
	for _, line := range lines {
		*line = display.Visible(hide(*line))
	}
	a.Subject = display.NewText(hide(a.Subject.Full))
	if a.Purpose != "" {
		a.Purpose = "The agent says: " + display.Summary(hide(a.Purpose))
	}
}

func sourceText(source *policy.Source) string {
	switch {
	case source == nil:
		return ""
	case source.File == "":
		return source.Rule
	}
	return fmt.Sprintf("%s (%s:%d)", source.Rule, source.File, source.Line)
}

// tips says what would keep such calls from asking.
func tips(asks []policy.Finding, presets []string) []string {
	var list []string
	if slices.ContainsFunc(asks, func(f policy.Finding) bool { return f.Untrusted }) {
		list = append(list, "This folder is not trusted. Once it is, edits and the project's checks stop asking.")
	}
	for _, preset := range presets {
		list = append(list, "The preset "+display.Visible(preset)+" allows calls like this one.")
	}
	return slices.Compact(list)
}
