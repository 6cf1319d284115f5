package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// retryWindow is how long a denial can be approved, and then be retried.
const retryWindow = 10 * time.Minute

// denyForNow denies a call that the user could allow, and keeps it for Retry.
func (t *trial) denyForNow(j *judgment, action, by, reason string) outcome {
	offers := t.offers(j)
	err := t.gate.sessions.SetDenial(t.key, state.Denial{
		ID: newID(), Time: t.gate.now(), Agent: t.Agent, Root: t.view.Root, Cwd: t.calls[0].Cwd, Turn: t.turn(),
		Tool: t.clean(t.tool()), Subject: t.clean(t.subject("")), Reason: t.clean(reason), Action: action,
		Grants: offers.grants, Rules: offers.rules,
	})
	if err != nil || t.unreadable != nil {
		return j.deny(by, reason+" Ask the user to open this project in an editor with Gatepost, or to do it themselves.")
	}
	if strings.Contains(reason, "`gatepost approve`") {
		return j.deny(by, reason)
	}
	return j.deny(by, reason+" Ask the user to run `gatepost approve` in their own terminal, then make exactly the same call again.")
}

// useRetry spends the session's retry, if it is for this action.
func (t *trial) useRetry(action string) (used bool) {
	fits := func(r *state.Retry) bool { return r != nil && r.Action == action && t.gate.now().Before(r.Until) }
	return fits(t.state.Retry) && t.update(func(s *state.Session) {
		used = fits(s.Retry)
		if used {
			s.Retry = nil
		}
	}) == nil && used
}

// Denial is a call that the user can still approve. Its texts are ready for display.
type Denial struct {
	ID      string
	Summary string // who wanted what, and why it was denied; several lines
	Subject display.Text
	// Covers says what each choice that Retry accepts would cover.
	Covers map[string]string
}

func (g *Gate) lastDenial(name, dir string) (state.Denial, error) {
	denials, err := g.sessions.Denials(g.now().Add(-retryWindow))
	var only state.SessionEntry
	if err == nil && name != "" {
		only, err = g.sessions.Find(name)
	}
	if err != nil {
		return state.Denial{}, err
	}
	at := slices.IndexFunc(denials, func(d state.Denial) bool { return d.Key == only.Key || name == "" && g.holds(d.Root) })
	if name == "" && dir != "" {
		if here, err := g.viewAt(dir); err == nil {
			at = max(at, slices.IndexFunc(denials, func(d state.Denial) bool { return d.Root == here.Root }))
			at = max(at, slices.IndexFunc(denials, func(d state.Denial) bool {
				state, _ := g.sessions.Load(d.Key) // one that cannot be read is in no checkout
				return checkout(&state) == here.Top
			}))
		}
	}
	if at < 0 {
		return state.Denial{}, errors.New("no call was denied for want of an answer in the last ten minutes (what a rule or the mode refuses cannot be approved)")
	}
	return denials[at], nil
}

// LastDenial returns the last call that was denied for want of someone to ask,
// or by the reviewer: in the session with a name, or with none in any. One in
// the checkout that holds dir, if that is set, or else in its project, comes before newer ones elsewhere.
func (g *Gate) LastDenial(name, dir string) (Denial, error) {
	d, err := g.lastDenial(name, dir)
	if err != nil {
		return Denial{}, err
	}
	shown := Denial{ID: d.ID, Subject: display.NewText(d.Subject), Covers: map[string]string{wire.AllowOnce: "one retry, within ten minutes"}}
	shown.Summary = fmt.Sprintf("%s was denied a %s call in %s at %s.\n%s",
		agentName(d.Agent), display.Visible(d.Tool), display.Visible(d.Cwd), d.Time.Local().Format("15:04:05"), display.Visible(d.Reason))
	if len(d.Grants) > 0 {
		shown.Covers[wire.AllowSession] = "for this session: " + display.Visible(grantsText(d.Grants))
	}
	if len(d.Rules) > 0 {
		rules := display.Visible(rulesText(d.Rules, ruleCovers))
		shown.Covers[wire.AllowProject] = rules + ", always in " + display.Visible(d.Root)
		shown.Covers[wire.AllowEverywhere] = rules + ", always and everywhere"
	}
	return shown, nil
}

// Retry lets the denial that LastDenial showed under id run once, and keeps
// whatever more the choice, one of its Covers, stands for. The call is judged
// again when it comes, so this never lifts a refusal.
func (g *Gate) Retry(id, choice string) (wire.Outcome, error) {
	denials, err := g.sessions.Denials(g.now().Add(-retryWindow))
	at := slices.IndexFunc(denials, func(d state.Denial) bool { return d.ID == id })
	if at < 0 {
		return wire.Outcome{}, errors.Join(errors.New("that denial has expired, or its session has had a newer one; look at the last one again"), err)
	}
	d := denials[at]
	e := g.sessions.Entry(d.Key)
	v := g.about(&e)
	switch {
	case e.Fault != nil:
		err = e.Fault
	case choice == wire.AllowOnce:
	case choice == wire.AllowSession && len(d.Grants) > 0:
		err = v.grant(d.Grants, d.Turn)
	case choice == wire.AllowProject && len(d.Rules) > 0 && v.scope != nil:
		err = v.saveRules(d.Root, d.Rules)
	case choice == wire.AllowEverywhere && len(d.Rules) > 0 && v.scope != nil:
		err = v.saveRules("", d.Rules)
	default:
		err = fmt.Errorf("this call cannot be allowed for %q; approve it once instead", choice)
	}
	if err == nil {
		err = g.sessions.Commit(d.Key, func(s *state.Session) error {
			// A lasting yes needs no retry, which would linger unspent.
			s.Answers = nil
			if choice == wire.AllowOnce {
				s.Retry = &state.Retry{Action: d.Action, Until: g.now().Add(retryWindow)}
			}
			return nil
		})
	}
	if err != nil {
		return wire.Outcome{}, err
	}
	g.sessions.ForgetDenial(d.Key)
	g.sessions.Count(d.Key, "approved", "") // the retry is no loop
	v.log(state.Record{Event: state.EventRetry, By: byUser, Tool: d.Tool, Subject: d.Subject, Cwd: v.clean(d.Cwd), Fingerprint: d.Action})
	return wire.Outcome{Message: "Approved. Tell " + agentName(d.Agent) + " to try again."}, nil
}
