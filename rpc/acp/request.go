package acp

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// orderWait is how long later messages wait behind a request that is being
// judged. One that waits for the user lets them pass at once.
const orderWait = 3 * time.Second

// request is a request of the agent that the proxy answers or passes on.
type request struct {
	*message
	chat   *chat
	ctx    context.Context
	cancel context.CancelFunc
	// release lets the agent's later messages overtake this one.
	release func()
}

// judgeInOrder runs judge, and returns when that is done or has to wait.
func (p *proxy) judgeInOrder(m *message, judge func(*request)) {
	if m.ID == nil {
		p.warn("Gatepost dropped the agent's " + m.Method + ", which has no id.")
		return
	}
	c := p.chatOf(m)
	if c == nil {
		p.agent.fail(m.ID, codeParams, "Gatepost refuses %s: it names no session that the editor has opened.", m.Method)
		return
	}
	id := canonicalJSON(m.ID)
	released := make(chan struct{})
	r := &request{message: m, chat: c, release: sync.OnceFunc(func() { close(released) })}
	r.line = bytes.Clone(r.line)
	r.ctx, r.cancel = context.WithCancel(c.context())
	p.mu.Lock()
	p.judged[id] = r.cancel
	p.mu.Unlock()
	p.judging.Go(func() {
		defer func() {
			if fault := recover(); fault != nil {
				p.agent.fail(m.ID, codeRefused, "Gatepost failed while judging this request (%T); tell the user.", fault)
			}
			p.mu.Lock()
			delete(p.judged, id)
			p.mu.Unlock()
			r.cancel()
			r.release()
		}()
		judge(r)
	})
	timer := time.AfterFunc(orderWait, r.release)
	defer timer.Stop()
	<-released
}

// withdraw cancels a request that the editor has not seen, and reports whether it was one.
func (p *proxy) withdraw(m *message) bool {
	var params struct{ RequestID jsontext.Value }
	_ = decode(m.Params, &params)
	p.mu.Lock()
	defer p.mu.Unlock()
	cancel := p.judged[canonicalJSON(params.RequestID)]
	if cancel != nil {
		cancel()
	}
	return cancel != nil
}
