package gate

import "gatepost/policy"

// keepAgentsPrompt makes a call ask where an allow would remove a prompt that
// is more than the agent's routine.
func (p *pendingCall) keepAgentsPrompt(j *judgment) {
	full := j.Mode == "full"
	switch {
	case j.Deferred && p.request.RuleUnseen:
	case p.request.MustAsk != "":
		j.impose("agent-rule", p.request.MustAsk)
	case p.request.OwnPrompt && full && p.session.View.Settings.EngineSafetyPrompts:
		j.impose("engine-safety-prompt", "The agent's own safety check flagged this call, and engineSafetyPrompts is on.")
	case p.request.Flagged && !full && j.Decision.Decision == policy.Allow && j.step() == policy.ByMode:
		j.impose("engine-safety-prompt", "The agent's own safety check or settings ask about this call.")
	}
}
