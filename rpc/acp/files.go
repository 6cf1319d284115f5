package acp

import (
	"path/filepath"
	"strings"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/rpc/gate"
)

// file judges fs/read_text_file and fs/write_text_file.
func (p *proxy) file(r *request) {
	var params struct {
		Path    string
		Content *string
	}
	if decode(r.Params, &params) != nil || !filepath.IsAbs(params.Path) || r.Method == methodWrite && params.Content == nil {
		p.agent.fail(r.ID, codeParams, "Gatepost cannot judge this %s: it needs an absolute path, and a write its content.", r.Method)
		return
	}
	if r.Method == methodRead {
		if _, ok := p.admit(&stage{request: r}, &gate.Request{Calls: fileCalls(policy.Read, policy.Input{Path: params.Path})}); ok {
			p.forwardRedacted(r, "content", func(text, shown string) { r.chat.hide(params.Path, text, shown) })
		}
		return
	}
	text, ok := r.chat.restore(params.Path, *params.Content)
	if !ok {
		p.agent.fail(r.ID, codeRefused, "Gatepost refuses this write, which would put %s in place of a secret. Leave such lines as they are, or ask the user to change them.", redact.Mark)
		return
	} else if text != *params.Content {
		r.change(object{"content": text})
	}
	if _, ok := p.admit(&stage{request: r}, &gate.Request{Calls: fileCalls(policy.Write, policy.Input{Path: params.Path, Content: &text})}); ok {
		p.editor.write(r.line)
	}
}

// admit authorizes a request that the editor would carry out, or else answers it with the reason.
func (p *proxy) admit(s *stage, req *gate.Request) (gate.Answer, bool) {
	answer := p.authorize(s, req)
	if s.ctx.Err() != nil {
		p.agent.fail(s.ID, codeCancelled, "The request was cancelled.")
	} else if answer.Decision.Decision != policy.Allow {
		p.agent.fail(s.ID, codeRefused, "Gatepost: %s", answer.Reason)
		p.stopIf(answer.Stop, s.chat)
	} else {
		return answer, true
	}
	return answer, false
}

// forwardRedacted passes a request on, and hides the secrets in one member of
// its result. changed, if set, hears of any.
func (p *proxy) forwardRedacted(r *request, member string, changed func(text, shown string)) {
	p.await(&p.editor, r.ID, func(response *message) {
		var result members
		var text string
		if decode(response.Result, &result) == nil && decode(result[member], &text) == nil {
			shown, err := p.redact(r.chat, text)
			if err != nil {
				p.agent.fail(r.ID, codeRefused, "Gatepost withheld this text because it could not check it for secrets: %v.", err)
				return
			} else if shown != text {
				// A file's text is written back, so only a terminal's can take a notice.
				if r.Method == methodOutput && !strings.Contains(shown, redact.Notice) {
					shown += "\n" + redact.Notice
				}
				response.change(object{member: shown})
				if changed != nil {
					changed(text, shown)
				}
			}
		}
		p.agent.write(response.line)
	})
	p.editor.write(r.line)
}

func (p *proxy) redact(c *chat, text string) (string, error) {
	receipt, err := p.gate.Report(p.ctx, &gate.Event{Caller: c.caller, Kind: gate.ToolOutput, Output: []string{text}})
	if err != nil {
		return "", err
	} else if receipt.Output != nil {
		return receipt.Output[0], nil
	}
	return text, nil
}
