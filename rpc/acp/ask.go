package acp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
)

// previewWait is how long a prompt waits for its preview, which cannot be added later.
const previewWait = 1500 * time.Millisecond

// Ask implements approval.Asker with a permission request of the proxy's own.
func (p *proxy) Ask(ctx context.Context, a *wire.Approval, updates <-chan *wire.Approval) (wire.Answer, error) {
	s, _ := ctx.Value(stageKey{}).(*stage)
	if s == nil {
		return wire.Answer{}, errors.New("the editor has no session open")
	}
	s.asked = true
	s.release()
	a = withPreview(ctx, a, updates)
	id := p.newID()
	call := object{
		"toolCallId": cmp.Or(s.tool, id),
		"title":      cmp.Or(a.Subject.Summary, a.Title),
		"kind":       kindOf(a.Tool),
		"status":     "pending",
		"content":    p.shown(s, a),
	}
	status := "failed"
	if s.tool == "" {
		p.notify(s.chat, "tool_call", call)
		defer func() { p.notify(s.chat, "tool_call_update", object{"toolCallId": id, "status": status}) }()
	}
	replies := make(chan *message, 1)
	p.await(&p.editor, encode(id), func(m *message) { replies <- m })
	p.editor.send(object{"id": id, "method": methodPermission, "params": object{"sessionId": s.chat.caller.Session, "toolCall": call, "options": options(a)}})
	var result struct {
		Outcome struct{ Outcome, OptionID string }
	}
	select {
	case <-ctx.Done():
		p.answered(&p.editor, encode(id))
		p.editor.send(object{"method": methodWithdraw, "params": object{"requestId": id}})
		return wire.Answer{}, context.Cause(ctx)
	case reply := <-replies:
		if decode(reply.Result, &result) != nil {
			return wire.Answer{}, errors.New("the editor gave no answer")
		}
	}
	if result.Outcome.Outcome != "selected" {
		s.cancel()
		return wire.Answer{}, context.Canceled
	}
	for _, choice := range a.Choices {
		if choice.ID == result.Outcome.OptionID {
			s.rejected = !choice.Allows
			if choice.Allows {
				status = "completed"
			}
		}
	}
	return wire.Answer{Choice: result.Outcome.OptionID}, nil
}

func withPreview(ctx context.Context, a *wire.Approval, updates <-chan *wire.Approval) *wire.Approval {
	for late := time.After(previewWait); a.Preview != nil && a.Preview.Pending; {
		select {
		case a = <-updates:
		case <-late:
			return a
		case <-ctx.Done():
			return a
		}
	}
	return a
}

// options leaves out the choices that need more than a click.
func options(a *wire.Approval) (list []object) {
	for _, choice := range clickable(a) {
		kind := "reject_always"
		switch {
		case choice.ID == wire.Reject:
			kind = "reject_once"
		case choice.Allows && len(list) == 0:
			kind = "allow_once"
		case choice.Allows:
			kind = "allow_always"
		}
		list = append(list, object{"optionId": choice.ID, "name": choice.Label, "kind": kind})
	}
	return list
}

func clickable(a *wire.Approval) (choices []wire.Choice) {
	for _, choice := range a.Choices {
		if !choice.Note && choice.Confirm == "" {
			choices = append(choices, choice)
		}
	}
	return choices
}

func kindOf(tool string) string {
	switch tool {
	case policy.Shell, policy.LeaveSandbox, policy.UseNetwork:
		return "execute"
	case policy.Read, policy.List:
		return "read"
	case policy.Write, policy.Edit, policy.Patch:
		return "edit"
	case policy.Search, policy.Delete:
		return tool
	case policy.WebFetch, policy.WebSearch:
		return "fetch"
	}
	return "other"
}

// shown is the content of a prompt: its diffs, then what it is about and why it asks.
func (p *proxy) shown(s *stage, a *wire.Approval) (blocks []object) {
	lines := append([]string{a.Subject.Full, ""}, a.Warnings...)
	if a.Cwd != "" && a.Cwd != s.chat.caller.Cwd {
		lines = append(lines, "In "+a.Cwd)
	}
	if a.Purpose != "" {
		lines = append(lines, a.Purpose)
	}
	preview := cmp.Or(a.Preview, &wire.Preview{})
	for _, impact := range preview.Impacts {
		lines = append(lines, impact.Title)
		lines = append(lines, impact.Lines...)
	}
	for _, file := range preview.Files {
		if file.Note != "" {
			lines = append(lines, file.Path+": "+file.Note)
		}
		diff := object{"type": "diff", "path": filepath.FromSlash(uri.URI(file.URI).FsPath()), "newText": file.After}
		if file.Change != "create" {
			diff["oldText"] = file.Before
		}
		if file.Before != file.After {
			blocks = append(blocks, diff)
		}
	}
	if blocks == nil && s.diff != "" {
		if diff, err := p.redact(s.chat, s.diff); err == nil {
			blocks = append(blocks, codeBlock(display.VisibleLines(diff)))
		}
	}
	explanation := a.Explanation
	for _, choice := range a.Choices {
		if choice.Note || choice.Confirm != "" {
			explanation = strings.Replace(explanation, "\n- "+choice.Label+": "+choice.Covers, "", 1)
		}
	}
	return append(blocks, codeBlock(strings.Join(append(lines, explanation), "\n")))
}

// codeBlock is content that an editor cannot take for Markdown.
func codeBlock(text string) object {
	longest, run := 2, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return object{"type": "content", "content": object{"type": "text", "text": fence + "\n" + text + "\n" + fence}}
}

// tellRefusal shows the user why a call did not run.
func (p *proxy) tellRefusal(c *chat, reason string) {
	p.notify(c, "tool_call", object{
		"toolCallId": p.newID(), "title": "Gatepost refused a call", "kind": "other", "status": "failed",
		"content": []object{codeBlock(display.Visible(reason))},
	})
}

func (p *proxy) notify(c *chat, kind string, fields object) {
	update := withMembers(encode(fields), object{"sessionUpdate": kind})
	p.editor.send(object{"method": methodUpdate, "params": object{"sessionId": c.caller.Session, "update": update}})
}
