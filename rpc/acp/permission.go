package acp

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/hook"
)

// inputPatience is how long a permission request waits for its tool's input.
const inputPatience = 2 * time.Second

type permissionOption struct{ OptionID, Kind string }

// permission answers session/request_permission. It never picks one of the
// agent's lasting answers, after which the agent would stop asking.
func (p *proxy) permission(r *request) {
	var params struct {
		ToolCall toolCall
		Options  []permissionOption
	}
	if decode(r.Params, &params) != nil {
		p.agent.fail(r.ID, codeParams, "Gatepost cannot read this permission request.")
		return
	}
	t, calls := p.describe(r, &params.ToolCall)
	if t.Kind == "switch_mode" || len(calls) == 0 {
		p.handOver(r, params.Options)
		return
	}
	choose := func(kind string) object {
		if i := slices.IndexFunc(params.Options, func(o permissionOption) bool { return o.Kind == kind }); i >= 0 && r.ctx.Err() == nil {
			return object{"outcome": "selected", "optionId": params.Options[i].OptionID}
		}
		return object{"outcome": "cancelled"}
	}
	var in input
	_ = decode(t.RawInput, &in)
	s := &stage{request: r, tool: t.ToolCallID, diff: in.Diff}
	answer := p.authorize(s, &gate.Request{Calls: calls, ToolName: t.Name})
	result := object{"outcome": choose("reject_once"), "_meta": object{"gatepost": object{"reason": answer.Reason}}}
	if answer.Decision.Decision == policy.Allow {
		if result = (object{"outcome": choose("allow_once")}); choose("allow_once")["optionId"] == nil && r.ctx.Err() == nil {
			p.tell(r.chat, "The agent offers no way to allow this call only once, so it was cancelled.")
		}
	} else if !s.rejected && r.ctx.Err() == nil {
		p.tell(r.chat, answer.Reason) // the outcome has no place for it
	}
	p.agent.send(object{"id": r.ID, "result": result})
	p.stopIf(answer.Stop, r.chat)
}

// stopIf ends the agent's turn after a plain Reject.
func (p *proxy) stopIf(stop bool, c *chat) {
	if stop {
		p.agent.send(object{"method": methodCancel, "params": object{"sessionId": c.caller.Session}})
	}
}

// describe joins a permission request with the updates for its tool call. No
// calls means that Gatepost has no opinion on that tool.
func (p *proxy) describe(r *request, asked *toolCall) (toolCall, []policy.Call) {
	c := r.chat
	t, running := c.known(asked.ToolCallID)
	// OpenCode's request lacks arguments, such as a command's directory, that an update brings.
	if c.caller.Agent == hook.OpenCode && running != nil && t.Name != "" {
		if t.Status != "in_progress" {
			r.park()
			select {
			case <-running:
			case <-r.ctx.Done():
			case <-time.After(inputPatience):
			}
			t, _ = c.known(asked.ToolCallID)
		}
		calls, err := hook.Calls(p.dirs, hook.ToolUse{Agent: hook.OpenCode, Name: t.Name, Input: t.RawInput, Cwd: c.caller.Cwd})
		if err == nil && t.Status == "in_progress" {
			return t, calls
		}
		t.merge(asked)
		return t, slices.Concat(unknown(&t), c.calls(&t))
	}
	earlier := t.RawInput
	if t.merge(asked); earlier.Kind() == '{' && t.RawInput.Kind() == '{' {
		var newer object
		_ = decode(t.RawInput, &newer)
		t.RawInput = with(earlier, newer)
	}
	return t, c.calls(&t)
}

// handOver leaves a request to the editor, without the answers that would stop
// the agent from asking, unless Gatepost's mode is full.
func (p *proxy) handOver(r *request, options []permissionOption) {
	var raw struct{ Options []jsontext.Value }
	_ = decode(r.Params, &raw)
	if widest, _ := p.ceiling(r.chat); widest < silent {
		kept := []jsontext.Value{}
		for i, option := range options {
			if option.Kind != "allow_always" {
				kept = append(kept, raw.Options[i])
			}
		}
		r.change(object{"options": kept})
	}
	p.editor.write(r.line)
}
