package replay

import (
	"gatepost/policy"
	"gatepost/workspace"
)

// judge decides the calls of one project by one policy.
type judge struct {
	engine *policy.Engine
	batch  *policy.Batch
}

func newJudge(ws *workspace.Workspace) *judge {
	engine := policy.New(ws)
	return &judge{engine: engine, batch: engine.NewBatch()}
}

// decide returns the decision on each call, and the most severe verdict. The
// decisions last until it is called again.
func (j *judge) decide(calls []policy.Call, state *policy.Session) ([]policy.Decision, policy.Verdict) {
	evaluate := j.batch.Evaluate
	if len(calls) > 1 { // a batch keeps only its last decision
		evaluate = j.engine.Evaluate
	}
	decisions, verdict := make([]policy.Decision, len(calls)), policy.Allow
	for i := range calls {
		decisions[i] = evaluate(&calls[i], state)
		if decisions[i].Decision.Rank() > verdict.Rank() {
			verdict = decisions[i].Decision
		}
	}
	return decisions, verdict
}
