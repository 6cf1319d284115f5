package acp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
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
	authorize := p.authorize
	if r.chat.caller.Agent == agent.Gemini { // no hook fires, and it reads from the disk
		authorize = p.authorizeUnredacted
	}
	req := &gate.Request{Calls: calls, ToolName: t.Name, WholeInput: string(encode([]any{t.RawInput, t.Title, t.Locations}))}
	if p.ownRuleAsks(r.chat, &params.ToolCall, calls) {
		req.MustAsk = "A rule in the agent's own settings asks about this call."
	}
	answer := authorize(s, req)
	result := object{"outcome": choose("reject_once"), "_meta": object{"gatepost": object{"reason": answer.Reason}}}
	if answer.Decision.Decision == policy.Allow {
		result = (object{"outcome": choose("allow_once")})
		if choose("allow_once")["optionId"] == nil && r.ctx.Err() == nil {
			p.tell(r.chat, "The agent offers no way to allow this call only once, so it was cancelled.")
		}
	} else if !s.rejected && r.ctx.Err() == nil {
		p.tell(r.chat, answer.Reason) // the outcome has no place for it
	}
	p.agent.send(object{"id": r.ID, "result": result})
	p.stopIf(answer.Stop, r.chat)
}

// ownRuleAsks reports whether a request may come from a rule that the user gave
// the agent. Such a prompt is the user's to answer, however harmless the call.
func (p *proxy) ownRuleAsks(c *chat, asked *toolCall, calls []policy.Call) bool {
	if c.caller.Agent == agent.OpenCode {
		// By itself it asks only about outside folders, loops and reading .env files.
		return slices.Contains([]string{"execute", "edit", "fetch", "search"}, asked.Kind) ||
			asked.Kind == "read" && !slices.ContainsFunc(calls, readsDotenv)
	}
	if p.setup.gemini != nil && p.setup.gemini.asks(geminiTool(asked), inFolder(calls, c.caller.Cwd)) {
		return true
	}
	return hook.OwnRuleMayCover(p.dirs, c.caller.Agent, c.caller.Cwd, policy.Ask, calls)
}

// inFolder gives cwd to the calls that have no directory of their own.
func inFolder(calls []policy.Call, cwd string) []policy.Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Cwd = cmp.Or(calls[i].Cwd, cwd)
	}
	return calls
}

func readsDotenv(call policy.Call) bool {
	return strings.HasSuffix(call.Input.Path, ".env") || strings.Contains(call.Input.Path, ".env.")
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
	if c.caller.Agent == agent.OpenCode && running != nil && t.Name != "" {
		if t.Status != "in_progress" {
			r.park()
			select {
			case <-running:
			case <-r.ctx.Done():
			case <-time.After(inputPatience):
			}
			t, _ = c.known(asked.ToolCallID)
		}
		calls, err := hook.Calls(p.dirs, hook.ToolUse{Agent: agent.OpenCode, Name: t.Name, Input: t.RawInput, Cwd: c.caller.Cwd})
		if err == nil && t.Status == "in_progress" {
			return t, calls
		}
		t.merge(asked)
		return t, slices.Concat(unknown(&t), p.calls(c, &t))
	}
	earlier := t.RawInput
	t.merge(asked)
	if earlier.Kind() == '{' && t.RawInput.Kind() == '{' {
		var newer object
		_ = decode(t.RawInput, &newer)
		t.RawInput = with(earlier, newer)
	}
	return t, p.calls(c, &t)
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
