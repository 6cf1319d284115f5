package control

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// retryWindow is how long a denial can be approved, and then be retried.
const retryWindow = 10 * time.Minute

// KeepDenial redacts and stores a denial that the user can still approve with
// Retry. It fills in the denial's ID, Time, Agent and Root.
func (s *Session) KeepDenial(d state.Denial) error {
	d.ID, d.Time, d.Agent, d.Root = approval.NewID(), s.control.Now(), s.address.Agent, s.View.Root
	d.Tool, d.Subject, d.Reason = s.Redact(d.Tool), s.Redact(d.Subject), s.Redact(d.Reason)
	return cmp.Or(s.control.Store.SetDenial(s.Key, d), s.Unreadable)
}

// UseRetry spends the session's retry, if it is for this action.
func (s *Session) UseRetry(action string) bool {
	fits := func(r *state.Retry) bool { return r != nil && r.Action == action && s.control.Now().Before(r.Until) }
	if !fits(s.State.Retry) {
		return false
	}
	used := false
	err := s.Update(func(stored *state.Session) {
		used = fits(stored.Retry)
		if used {
			stored.Retry = nil
		}
	})
	return used && err == nil
}

// Denial is a call that the user can still approve. Its texts are ready for display.
type Denial struct {
	ID      string
	Summary string // who wanted what, and why it was denied; several lines
	Subject display.Text
	// Covers says what each choice that Retry accepts would cover.
	Covers map[string]string
}

func (c *Control) lastDenial(name, dir string) (state.Denial, error) {
	denials, err := c.Store.Denials(c.Now().Add(-retryWindow))
	var only state.SessionEntry
	if err == nil && name != "" {
		only, err = c.Store.Find(name)
	}
	if err != nil {
		return state.Denial{}, err
	}
	at := slices.IndexFunc(denials, func(d state.Denial) bool { return d.Key == only.Key || name == "" && c.holds(d.Root) })
	if name == "" && dir != "" {
		if here, err := c.viewAt(dir); err == nil {
			at = max(at, slices.IndexFunc(denials, func(d state.Denial) bool { return d.Root == here.Root }))
			at = max(at, slices.IndexFunc(denials, func(d state.Denial) bool {
				stored, _ := c.Store.Load(d.Key) // one that cannot be read is in no checkout
				return checkout(&stored) == here.Top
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
func (c *Control) LastDenial(name, dir string) (Denial, error) {
	d, err := c.lastDenial(name, dir)
	if err != nil {
		return Denial{}, err
	}
	shown := Denial{ID: d.ID, Subject: display.NewText(d.Subject), Covers: map[string]string{wire.AllowOnce: "one retry, within ten minutes"}}
	shown.Summary = fmt.Sprintf("%s was denied a %s call in %s at %s.\n%s",
		approval.AgentTitle(d.Agent), display.Visible(d.Tool), display.Visible(d.Cwd), d.Time.Local().Format("15:04:05"), display.Visible(d.Reason))
	if len(d.Grants) > 0 {
		shown.Covers[wire.AllowSession] = "for this session: " + display.Visible(approval.JoinGrants(d.Grants))
	}
	if len(d.Rules) > 0 {
		rules := display.Visible(approval.JoinRules(d.Rules, approval.RuleCovers))
		shown.Covers[wire.AllowProject] = rules + ", always in " + display.Visible(d.Root)
		shown.Covers[wire.AllowEverywhere] = rules + ", always and everywhere"
	}
	return shown, nil
}

// Retry lets the denial that LastDenial showed under id run once, and keeps
// whatever more the choice, one of its Covers, stands for. The call is judged
// again when it comes, so this never lifts a refusal.
func (c *Control) Retry(id, choice string) (wire.Outcome, error) {
	denials, err := c.Store.Denials(c.Now().Add(-retryWindow))
	at := slices.IndexFunc(denials, func(d state.Denial) bool { return d.ID == id })
	if at < 0 {
		return wire.Outcome{}, errors.Join(errors.New("that denial has expired, or its session has had a newer one; look at the last one again"), err)
	}
	d := denials[at]
	e := c.Store.Entry(d.Key)
	session := c.stored(&e)
	switch {
	case e.Fault != nil:
		err = e.Fault
	case choice == wire.AllowOnce:
	case choice == wire.AllowSession && len(d.Grants) > 0:
		err = session.Grant(d.Grants, d.Turn)
	case choice == wire.AllowProject && len(d.Rules) > 0 && session.Project != nil:
		err = session.SaveRules(d.Root, d.Rules)
	case choice == wire.AllowEverywhere && len(d.Rules) > 0 && session.Project != nil:
		err = session.SaveRules("", d.Rules)
	default:
		err = fmt.Errorf("this call cannot be allowed for %q; approve it once instead", choice)
	}
	if err == nil {
		err = c.Store.Commit(d.Key, func(s *state.Session) error {
			// A lasting yes needs no retry, which would linger unspent.
			s.Answers = nil
			if choice == wire.AllowOnce {
				s.Retry = &state.Retry{Action: d.Action, Until: c.Now().Add(retryWindow)}
			}
			return nil
		})
	}
	if err != nil {
		return wire.Outcome{}, err
	}
	c.Store.ForgetDenial(d.Key)
	c.Store.Count(d.Key, "approved", "") // the retry is no loop
	session.Log(state.Record{Event: state.EventRetry, By: ByUser, Tool: d.Tool, Subject: d.Subject, Cwd: d.Cwd, Fingerprint: d.Action})
	return wire.Outcome{Message: "Approved. Tell " + approval.AgentTitle(d.Agent) + " to try again."}, nil
}
