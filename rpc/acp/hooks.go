package acp

import (
	"cmp"
	"context"
	"slices"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/rpc/gate"
)

// hooks serves the agent's own hooks, whose asks so reach the same editor.
type hooks struct{ *proxy }

// stage puts a sub-agent's prompts in the session that was prompted last. It
// returns nil when there is none.
func (h hooks) stage(ctx context.Context, caller *gate.Caller) (*stage, context.Context, func()) {
	h.mu.Lock()
	c := cmp.Or(h.sessions[caller.Session], h.sessions[caller.Parent], h.latest)
	h.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	if c == nil {
		return nil, ctx, cancel
	}
	s := &stage{request: &request{chat: c, ctx: ctx, cancel: cancel, release: func() {}}}
	stop := context.AfterFunc(c.context(), cancel)
	return s, context.WithValue(ctx, stageKey{}, s), func() {
		stop()
		cancel()
	}
}

// Authorize implements socket.Handler.
func (h hooks) Authorize(ctx context.Context, req *gate.Request) gate.Answer {
	s, ctx, done := h.stage(ctx, &req.Caller)
	defer done()
	if s == nil {
		return h.gate.Authorize(ctx, req)
	}
	if req.OwnPrompt {
		// That prompt is a permission request, which is judged when it arrives.
		return gate.Answer{Decision: policy.Decision{Decision: policy.Ask, Risk: effect.Uncertain, Reason: "The editor asks."}}
	}
	if _, running := s.chat.known(req.CallID); running != nil {
		s.tool = req.CallID
	}
	if req.Mode == "" && req.Session == s.chat.caller.Session {
		req.Mode = s.chat.mode()
	}
	answer := h.gate.Authorize(ctx, req)
	if answer.Decision.Decision == policy.Allow && req.CallID != "" {
		s.chat.remember(&allowedCall{id: req.CallID, calls: req.Calls, tool: s.tool, rewritten: answer.Command})
	}
	return answer
}

// Report implements socket.Handler.
func (h hooks) Report(ctx context.Context, event *gate.Event) (gate.Receipt, error) {
	if c := h.chat(event.Session); c != nil && event.Kind == gate.ToolOutput && len(event.Calls) > 0 {
		c.mu.Lock()
		c.allowed = slices.DeleteFunc(c.allowed, func(earlier *allowedCall) bool {
			return earlier.tool == "" && earlier.coversAll(event.Calls, c.caller.Cwd)
		})
		c.mu.Unlock()
	}
	return h.gate.Report(ctx, event)
}

// Propose implements socket.Handler.
func (h hooks) Propose(ctx context.Context, proposal *gate.Proposal) gate.Answer {
	_, ctx, done := h.stage(ctx, &proposal.Caller)
	defer done()
	return h.gate.Propose(ctx, proposal)
}
