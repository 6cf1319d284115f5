// Package policy decides whether a tool call may run.
package policy

import "gatepost/workspace"

// Engine judges calls against one Workspace. It is safe for concurrent use.
type Engine struct{ ws *workspace.Workspace }

// New returns an Engine for ws.
func New(ws *workspace.Workspace) *Engine { return &Engine{ws} }

// Evaluate judges a call and changes nothing. It never panics, and answers
// within two seconds. A nil session is a fresh one.
func (e *Engine) Evaluate(call *Call, _ *Session) Decision {
	if err := call.Validate(); err != nil {
		return Refusal("bad-input", err.Error())
	}
	return Decision{Decision: Ask, Risk: "uncertain", Rule: "unknown-tool", Reason: "The call is not understood."}
}
