package gate

import "gatepost/policy"

// keepAgentsPrompt makes a call ask where an allow would remove a prompt that
// is more than the agent's routine.
func (t *trial) keepAgentsPrompt(j *judgment) {
	full := j.Mode == "full"
	switch {
	case t.req.MustAsk != "":
		j.impose("agent-rule", t.req.MustAsk)
	case t.req.OwnPrompt && full && t.view.Settings.EngineSafetyPrompts:
		j.impose("engine-safety-prompt", "The agent's own safety check flagged this call, and engineSafetyPrompts is on.")
	case t.req.Flagged && !full && j.Decision.Decision == policy.Allow && j.step() == string(policy.ByMode):
		j.impose("engine-safety-prompt", "The agent's own safety check or settings ask about this call.")
	}
}
