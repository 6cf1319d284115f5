package gate

import (
	"context"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/preview"
	"gatepost/workspace/state"
)

// maxToldBytes bounds the user's version of a call, as the agent is told it.
const maxToldBytes = 24_000

// amendment is the user's version of a request.
type amendment struct {
	calls []policy.Call
	// notice tells the agent what changed. It is redacted.
	notice string
	// atOwnPrompt is set if it answers the agent's own prompt, after which the call has no further event.
	atOwnPrompt bool
}

// passesOnAmendment reports whether the agent would run the user's version of the request.
func (p *pendingCall) passesOnAmendment() bool {
	calls := p.request.Calls
	oneFile := len(calls) == 1 && (calls[0].Tool == policy.Write || calls[0].Tool == policy.Edit)
	return p.caller.Can.Amend && (oneFile || calls[0].Input.Command != "")
}

// amend carries out a yes to the user's own version of the call. The outcome counts unless q.next is then set.
func (q *question) amend(ctx context.Context, wanted *wire.Amendment) outcome {
	if wanted != nil && wanted.Command != "" {
		return q.amendCommand(ctx, wanted)
	}
	p := q.call
	files, err := q.prompt.Revise(wanted)
	if err != nil {
		return q.unusable(err)
	}
	switch {
	case !slices.ContainsFunc(files, func(f approval.RevisedFile) bool { return f.Amended != f.Proposed }):
		return q.allowed(wire.AllowOnce)
	case len(files) == 1 && files[0].Amended == files[0].Before:
		return p.rejection(q.judgment, "")
	case !p.passesOnAmendment():
		return q.deny(control.ByUser, "The user wants a different change, so this call did not run and nothing was written. Make the change again, "+
			"with these differences from the text that you proposed:\n"+p.told(p.differences(files)))
	}
	calls := slices.Clone(p.request.Calls)
	if in := &calls[0].Input; in.Content != nil {
		in.Content = new(inFormOf(*in.Content, files[0].Amended))
	} else {
		in.Edits = []policy.Replacement{replacementFor(files[0].Before, files[0].Amended)}
	}
	notice := "The user amended your change before approving it. The file differs from the text that you proposed as follows; keep it so:\n"
	return q.judgeAmended(ctx, &amendment{calls: calls, notice: notice + p.told(p.differences(files))})
}

func (q *question) amendCommand(ctx context.Context, wanted *wire.Amendment) outcome {
	p := q.call
	if err := approval.CheckAmendment(q.prompt.Approval, wanted); err != nil {
		return q.unusable(err)
	}
	switch {
	case wanted.Command == q.prompt.Amend.Command:
		return q.allowed(wire.AllowOnce)
	case !p.passesOnAmendment():
		return q.deny(control.ByUser, "The user changed this command, so it did not run. Run exactly this instead:\n"+p.told(wanted.Command))
	}
	calls := slices.Clone(p.request.Calls)
	for i := range calls {
		calls[i].Input.Command = wanted.Command
	}
	return q.judgeAmended(ctx, &amendment{calls: calls, notice: "The user amended your command before approving it. This runs in its place:\n" + p.told(wanted.Command)})
}

func (q *question) unusable(err error) outcome {
	return q.deny(control.ByFault, "The user amended this call, but their version cannot be used: "+err.Error()+". Ask them what they want.")
}

// judgeAmended allows the user's version, unless it is refused or raises
// something that they were not shown. Then it sets q.next.
func (q *question) judgeAmended(ctx context.Context, amended *amendment) outcome {
	p := q.call
	amended.atOwnPrompt = p.atOwnPrompt()
	if p.amended != nil {
		amended.notice = p.amended.notice + "\n\nThen, once more: " + amended.notice
	}
	shownGaps := p.saved.gaps
	p.suspendSave(ctx)
	p.adopt(amended)
	j := p.save(ctx, p.judge())
	if j.Refused() {
		p.session.Warn("Your version of the call was denied. %s", j.Reason)
		return j.deny(string(j.step()), "The user amended this call, and their version is denied, so neither ran. "+j.Reason)
	}
	unseen := func(f policy.Finding) bool {
		return !slices.ContainsFunc(q.Asks(), func(shown policy.Finding) bool {
			return shown.Kind == f.Kind && shown.Step == f.Step && shown.Risk == f.Risk
		})
	}
	q.action = p.fingerprint(j).Digest
	if slices.ContainsFunc(j.Asks(), unseen) || len(p.saved.gaps) > len(shownGaps) {
		p.suspendSave(ctx)
		q.next = p.newQuestion(j, q.action, q.prompt.Expires, []string{"This is your version. It asks for a reason that the agent's did not."})
		return outcome{}
	}
	return j.allow(control.ByUser, "The user amended this call, and allowed their version once.")
}

// adopt makes the user's version the request, with nothing left of what was worked out for the agent's.
func (p *pendingCall) adopt(amended *amendment) {
	if amended == nil {
		return
	}
	request := *p.request
	request.Calls = amended.calls
	if request.OwnPrompt {
		// No earlier event has saved or routed this version, and the agent has not flagged it.
		request.OwnPrompt, request.Flagged, request.MustAsk, request.RuleUnseen = false, false, "", false
	}
	*p = *newPendingCall(p.message, &request, p.watchdog)
	p.reloaded, p.amended = p.control.NextReload(), amended
}

// atOwnPrompt reports whether the answer goes to the agent's own prompt.
func (p *pendingCall) atOwnPrompt() bool {
	return p.request.OwnPrompt || p.amended != nil && p.amended.atOwnPrompt
}

// passOnAmendment puts the user's version, if there is one, into an answer that lets the call go on.
func (p *pendingCall) passOnAmendment(answer *Answer) {
	if p.amended == nil {
		return
	}
	answer.Amended = &p.amended.calls[0].Input
	// An own prompt runs the user's version only on an allow, so the hook denies any other answer, and gives this as the reason.
	if p.caller.Can.Context || p.amended.atOwnPrompt && answer.Decision.Decision != policy.Allow {
		answer.Context = strings.TrimSpace(p.amended.notice + "\n\n" + answer.Context)
		return
	}
	_ = p.session.Update(func(s *state.Session) {
		if !slices.Contains(s.Notices, p.amended.notice) {
			s.Notices = append(s.Notices, p.amended.notice)
		}
	})
}

// differences is the unified diff from the agent's texts to the user's.
func (p *pendingCall) differences(files []approval.RevisedFile) string {
	var all strings.Builder
	for _, f := range files {
		all.WriteString(preview.Text(display.Path(f.Path, p.caller.Cwd, ""), f.Proposed, f.Amended).Unified)
	}
	return all.String()
}

// told prepares the user's text for the agent. Cutting comes second, so that it leaves no half of a secret.
func (p *pendingCall) told(text string) string {
	text = p.session.Redactor().Output(text)
	if len(text) > maxToldBytes {
		return strings.ToValidUTF8(text[:maxToldBytes], "") + "\n[The rest is cut off. Read the file or ask the user before you go on.]"
	}
	return text
}

// inFormOf gives a text with LF line ends the line ends and byte order mark of a model.
func inFormOf(model, text string) string {
	if 2*strings.Count(model, "\r\n") > strings.Count(model, "\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return strings.TrimSuffix(model, file.TrimBOM(model)) + text
}

// replacementFor returns one edit that turns before into after: the lines that
// differ, with enough of their neighbours to occur only once.
func replacementFor(before, after string) policy.Replacement {
	from, to := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	shorter, head, tail := min(len(from), len(to)), 0, 0
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	for margin := 1; ; margin *= 2 {
		head, tail = max(0, head-margin), max(0, tail-margin)
		old := strings.Join(from[head:len(from)-tail], "")
		if strings.Index(before, old) == strings.LastIndex(before, old) {
			return policy.Replacement{Old: old, New: strings.Join(to[head:len(to)-tail], "")}
		}
	}
}
