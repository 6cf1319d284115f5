package acp

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
)

// chat is one session of the protocol.
type chat struct {
	caller  gate.Caller // without a mode
	dialect agent.ACP

	mu       sync.Mutex
	ctx      context.Context // ends when the editor cancels the turn
	cancel   context.CancelFunc
	tools    map[string]*tool // the unfinished tool calls
	allowed  []*allowedCall
	running  map[string][]*gate.Event // by tool call, the events that end its stages
	hidden   map[string]hiddenLines   // by path
	shown    []string                 // the files whose secrets the user lets the agent see
	controls map[string]*modeControl  // by the id of a configuration option, or sessionModes
}

func (p *proxy) chat(id string) *chat {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sessions[id]
}

// chatOf returns the open session that a message names, or nil.
func (p *proxy) chatOf(m *message) *chat {
	var params struct{ SessionID string }
	if decode(m.Params, &params) != nil {
		return nil
	}
	return p.chat(params.SessionID)
}

func (c *chat) context() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ctx
}

// interrupt withdraws the session's prompts, and forgets the calls of its turn.
func (c *chat) interrupt(parent context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.cancel()
	}
	c.ctx, c.cancel = context.WithCancel(parent)
	c.tools, c.allowed, c.running = map[string]*tool{}, nil, map[string][]*gate.Event{}
}

// open begins a session once the agent has agreed to it.
func (p *proxy) open(m *message) error {
	var params struct {
		SessionID, Cwd        string
		AdditionalDirectories []string
	}
	if decode(m.Params, &params) != nil || !filepath.IsAbs(params.Cwd) {
		return errors.New(m.Method + " needs an absolute cwd")
	}
	p.mu.Lock()
	name := p.name
	p.mu.Unlock()
	if err := p.setup.admit(name, params.Cwd); err != nil {
		return err
	}
	p.await(&p.agent, m.ID, func(response *message) {
		result := struct{ SessionID string }{params.SessionID}
		if response.Result != nil && decode(response.Result, &result) == nil && result.SessionID != "" {
			p.limitResponse(p.begin(result.SessionID, params.Cwd, params.AdditionalDirectories), response)
		}
		p.editor.write(response.line)
	})
	return nil
}

func (p *proxy) begin(id, cwd string, directories []string) *chat {
	c := &chat{hidden: map[string]hiddenLines{}, controls: map[string]*modeControl{}}
	c.interrupt(p.ctx)
	p.mu.Lock()
	c.caller = gate.Caller{Agent: p.name, Session: id, Cwd: cwd, Process: p.process}
	c.dialect = agent.Named(p.name).ACP
	if old := p.sessions[id]; old != nil {
		c = old
	}
	p.sessions[id], p.latest = c, c
	p.mu.Unlock()
	p.report(&gate.Event{Caller: c.caller, Kind: gate.SessionStart})
	for _, dir := range directories {
		if _, err := p.control.SetDirectory(c.key(), dir, true); err != nil {
			p.warn("The editor's additional directory stays outside the project: " + err.Error() + ".")
		}
	}
	return c
}

func (p *proxy) report(event *gate.Event) {
	if _, err := p.gate.Report(p.ctx, event); err != nil {
		p.warn(err.Error())
	}
}

// prompt begins a turn. Of its blocks, only plain text is the user's own words.
func (p *proxy) prompt(c *chat, m *message) {
	var params struct{ Prompt []struct{ Type, Text string } }
	_ = decode(m.Params, &params) // the agent reports a bad one
	var words []string
	for _, block := range params.Prompt {
		if block.Type == "text" {
			words = append(words, block.Text)
		}
	}
	p.mu.Lock()
	p.latest = c
	p.mu.Unlock()
	p.report(&gate.Event{Caller: c.caller, Kind: gate.UserPrompt, Prompt: strings.Join(words, "\n")})
	m.line = bytes.Clone(m.line)
	pass := func() {
		p.await(&p.agent, m.ID, func(response *message) {
			c.interrupt(p.ctx)
			p.report(&gate.Event{Caller: c.caller, Kind: gate.TurnEnd})
			p.editor.write(response.line)
		})
		p.agent.write(m.line)
	}
	if calls := c.attachments(m); len(calls) > 0 {
		p.judgeAttachments(c, m, calls, pass)
	} else {
		pass()
	}
}

func (p *proxy) end(c *chat) {
	c.interrupt(p.ctx)
	p.mu.Lock()
	delete(p.sessions, c.caller.Session)
	if p.latest == c {
		p.latest = nil
	}
	p.mu.Unlock()
	p.report(&gate.Event{Caller: c.caller, Kind: gate.SessionEnd})
}

func (p *proxy) endAll() {
	p.mu.Lock()
	open := slices.Collect(maps.Values(p.sessions))
	p.mu.Unlock()
	for _, c := range open {
		p.end(c)
	}
}
