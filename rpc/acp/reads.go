package acp

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"go.lsp.dev/uri"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

// maxChecked is the size of the largest file that an agent without hooks is known to read.
const maxChecked = 20 << 20

// filesWithSecrets lists the files among calls that hold a secret which the user has not
// yet agreed to show. It is for reads whose text cannot be redacted.
func (p *proxy) filesWithSecrets(c *chat, calls []policy.Call) (files []string) {
	if widest, _ := p.widestLevel(c); widest >= levelUnasked {
		return nil
	}
	for _, call := range calls {
		path := call.Input.Path
		c.mu.Lock()
		agreed := slices.Contains(c.shown, path)
		c.mu.Unlock()
		if call.Tool != policy.Read || agreed {
			continue
		}
		text, err := file.ReadText(path, maxChecked)
		if err != nil {
			continue // the agent cannot read it either
		}
		if cleaned, err := p.redact(c, text); err != nil || cleaned != text {
			files = append(files, path)
		}
	}
	return files
}

// authorizeUnredacted is authorize for a request whose reads reach the model as they are.
func (p *proxy) authorizeUnredacted(s *stage, req *gate.Request) gate.Answer {
	files := p.filesWithSecrets(s.chat, req.Calls)
	if len(files) > 0 && req.MustAsk == "" {
		req.MustAsk = fmt.Sprintf("%s holds a secret, which cannot be hidden from this agent.", filepath.Base(files[0]))
	}
	answer := p.authorize(s, req)
	if answer.Decision.Decision == policy.Allow {
		s.chat.mu.Lock()
		s.chat.shown = append(s.chat.shown, files...)
		s.chat.mu.Unlock()
	}
	return answer
}

// attachments returns a read for each of the project's files that a prompt
// mentions. The agent adds their text without a tool call; about a file
// elsewhere it asks by itself.
func (c *chat) attachments(m *message) (calls []policy.Call) {
	var params struct {
		Prompt []struct {
			URI      string
			Resource struct{ URI string }
		}
	}
	_ = decode(m.Params, &params) // the agent reports a bad one
	for _, block := range params.Prompt {
		address, err := url.Parse(block.URI + block.Resource.URI)
		if err != nil || address.Scheme != "file" {
			continue
		}
		address.Fragment, address.RawQuery = "", "" // editors name lines there
		path := filepath.FromSlash(uri.URI(address.String()).FsPath())
		if file.Within(c.caller.Cwd, filepath.Clean(path)) && !file.Enterable(path) {
			calls = append(calls, fileCalls(policy.Read, policy.Input{Path: path})...)
		}
	}
	return calls
}

// judgeAttachments runs pass once a prompt's attachments are allowed, or else answers the editor.
func (p *proxy) judgeAttachments(c *chat, m *message, calls []policy.Call, pass func()) {
	r := &request{message: m, chat: c, release: func() {}}
	r.ctx, r.cancel = context.WithCancel(c.context())
	p.judging.Go(func() {
		defer r.cancel()
		s := &stage{request: r}
		answer := p.authorizeUnredacted(s, &gate.Request{Calls: calls})
		switch {
		case r.ctx.Err() != nil || s.rejected:
			p.editor.send(object{"id": m.ID, "result": object{"stopReason": "cancelled"}})
		case answer.Decision.Decision != policy.Allow:
			p.editor.fail(m.ID, codeRefused, "Gatepost refuses an attached file: %s", answer.Reason)
		default:
			pass()
		}
	})
}

// checkUnasked ends the turn when an agent that was handed a runPolicy begins,
// without asking, a read that the gate would not allow. One of its own rules has
// then outranked that policy, or it runs where it cannot see it.
func (p *proxy) checkUnasked(c *chat, t *toolCall) {
	name := toolInID(t)
	if c.dialect.Policy == nil || t.Status != "in_progress" || !slices.Contains(readTools(), name) || name == "read_many_files" {
		return // read_many_files reads a prompt's attachments, which are judged already
	}
	for _, call := range p.calls(c, t) {
		call.Agent, call.Session, call.Cwd = c.caller.Agent, c.caller.Session, c.caller.Cwd
		if decision := p.gate.Evaluate(&call); decision.Decision != policy.Allow {
			p.stopIf(true, c)
			p.tellRefusal(c, decision.Reason+" "+agent.Named(c.caller.Agent).Title+" did not ask, so its model may have seen this. "+
				"Remove the rule in its policies that allows the tool, and do not run it in a container.")
			return
		}
	}
}
