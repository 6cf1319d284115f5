package acp

import (
	"path/filepath"
	"slices"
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

// hiddenLines maps each line that an agent was shown with a mark to the lines
// that it stood for, in order. An agent edits a file by reading and writing
// all of it, and would otherwise save the marks over the secrets.
type hiddenLines map[string][]string

func (c *chat) hide(path, text, shown string) {
	found := hiddenLines{}
	before, after := strings.Split(text, "\n"), strings.Split(shown, "\n")
	for i, line := range after {
		if len(before) == len(after) && strings.Contains(line, redact.Mark) {
			line = strings.TrimSuffix(line, "\r")
			found[line] = append(found[line], strings.TrimSuffix(before[i], "\r"))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	path = filepath.Clean(path)
	for line, earlier := range c.hidden[path] {
		// After a read of part of the file, the order of like lines is not known.
		if len(found[line]) < len(earlier) {
			found[line] = append(earlier, slices.DeleteFunc(found[line], func(l string) bool { return slices.Contains(earlier, l) })...)
		}
	}
	c.hidden[path] = found
}

// restore puts a file's secrets back into text. It fails if a mark remains that may stand for one.
func (c *chat) restore(path, text string) (restored string, ok bool) {
	c.mu.Lock()
	hidden := c.hidden[filepath.Clean(path)]
	c.mu.Unlock()
	if hidden == nil || !strings.Contains(text, redact.Mark) {
		return text, true
	}
	lines, places := strings.Split(text, "\n"), map[string][]int{}
	for i, line := range lines {
		if strings.Contains(line, redact.Mark) {
			line = strings.TrimSuffix(line, "\r")
			places[line] = append(places[line], i)
		}
	}
	for line, at := range places {
		if len(at) != len(hidden[line]) {
			return text, false
		}
		for n, i := range at {
			lines[i] = hidden[line][n] + lines[i][len(line):]
		}
	}
	return strings.Join(lines, "\n"), true
}
