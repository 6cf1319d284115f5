package gate

import (
	"strings"

	"gatepost/rpc/control"
)

// agentCanAsk reports whether the agent shows a prompt of its own when the answer is to ask.
func (p *pendingCall) agentCanAsk() bool { return p.caller.Can.Ask || p.request.OwnPrompt }

// handOver leaves an open judgment to the agent's own prompt.
func (p *pendingCall) handOver(j *judgment) outcome {
	o := j.asJudged()
	o.by = control.ByAgent
	o.reason = strings.Join(append([]string{j.Reason}, opinionTexts(p.opinions)...), " ")
	return o
}
