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
)

// inputWait is how long a permission request waits for its tool's input.
const inputWait = 2 * time.Second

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
		p.leaveToEditor(r, params.Options)
		return
	}
	var in input
	_ = decode(t.RawInput, &in)
	s := &stage{request: r, tool: t.ToolCallID, diff: in.Diff}
	authorize := p.authorize
	if r.chat.dialect.Policy != nil { // no hook fires, and it reads from the disk
		authorize = p.authorizeUnredacted
	}
	req := &gate.Request{Calls: calls, ToolName: t.Name, WholeInput: string(encode([]any{t.RawInput, t.Title, t.Locations}))}
	if p.ownRuleAsks(r.chat, &params.ToolCall, calls) {
		req.MustAsk = "A rule in the agent's own settings asks about this call."
	}
	answer := authorize(s, req)
	p.agent.send(object{"id": r.ID, "result": p.permissionResult(s, params.Options, &answer)})
	p.stopIf(answer.Stop, r.chat)
}

// permissionResult picks the agent's option that fits the gate's answer, and
// tells the user what that option cannot say.
func (p *proxy) permissionResult(s *stage, options []permissionOption, answer *gate.Answer) object {
	allowed := answer.Decision.Decision == policy.Allow
	result := object{"outcome": object{"outcome": "cancelled"}}
	kind := "allow_once"
	if !allowed {
		kind = "reject_once"
		result["_meta"] = object{"gatepost": object{"reason": answer.Reason}}
	}
	if s.ctx.Err() != nil {
		return result
	}
	i := slices.IndexFunc(options, func(o permissionOption) bool { return o.Kind == kind })
	if i >= 0 {
		result["outcome"] = object{"outcome": "selected", "optionId": options[i].OptionID}
	}
	if allowed && i < 0 {
		p.tellRefusal(s.chat, "The agent offers no way to allow this call only once, so it was cancelled.")
	} else if !allowed && !s.rejected {
		p.tellRefusal(s.chat, answer.Reason)
	}
	return result
}

// ownRuleAsks reports whether a request may come from a rule that the user gave
// the agent. Such a prompt is the user's to answer, however harmless the call.
func (p *proxy) ownRuleAsks(c *chat, asked *toolCall, calls []policy.Call) bool {
	if c.dialect.AsksByRule {
		return needsRule(asked, calls)
	}
	if p.setup.policy != nil && p.setup.policy.asks(toolInID(asked), inFolder(calls, c.caller.Cwd)) {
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

// needsRule is false for the requests that an agent with AsksByRule makes by
// itself: about outside folders, loops and reading .env files.
func needsRule(asked *toolCall, calls []policy.Call) bool {
	if asked.Kind == "read" {
		return !slices.ContainsFunc(calls, readsDotenv)
	}
	return slices.Contains([]string{"execute", "edit", "fetch", "search"}, asked.Kind)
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
	// Such a request lacks arguments, such as a command's directory, that an update brings.
	if c.dialect.InputInUpdates && running != nil && t.Name != "" {
		if t.Status != "in_progress" {
			r.release()
			select {
			case <-running:
			case <-r.ctx.Done():
			case <-time.After(inputWait):
			}
			t, _ = c.known(asked.ToolCallID)
		}
		calls, err := hook.Calls(p.dirs, hook.ToolUse{Agent: c.caller.Agent, Name: t.Name, Input: t.RawInput, Cwd: c.caller.Cwd})
		if err == nil && t.Status == "in_progress" {
			return t, calls
		}
		t.merge(asked)
		return t, slices.Concat(unknownCalls(&t), p.calls(c, &t))
	}
	earlier := t.RawInput
	t.merge(asked)
	if earlier.Kind() == '{' && t.RawInput.Kind() == '{' {
		var newer object
		_ = decode(t.RawInput, &newer)
		t.RawInput = withMembers(earlier, newer)
	}
	return t, p.calls(c, &t)
}

// leaveToEditor leaves a request to the editor, without the answers that would stop
// the agent from asking, unless Gatepost's mode is full.
func (p *proxy) leaveToEditor(r *request, options []permissionOption) {
	var raw struct{ Options []jsontext.Value }
	_ = decode(r.Params, &raw)
	if widest, _ := p.widestLevel(r.chat); widest < levelUnasked {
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
