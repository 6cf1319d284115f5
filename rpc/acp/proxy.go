// Package acp stands between an editor and an agent that speak the Agent Client
// Protocol. It puts what the agent asks for to the gate, and passes on the rest.
package acp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/approval"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// patience is how long later messages wait behind a request that is being
// judged. One that waits for the user lets them pass at once.
const patience = 3 * time.Second

// proxy is one connection.
type proxy struct {
	dirs          file.Dirs
	control       *control.Control
	gate          *gate.Gate
	ws            *workspace.Workspace
	editor, agent peer
	stderr        io.Writer
	process       state.Process // the agent's
	prefix        string        // of the ids that the proxy makes up
	serial        atomic.Int64
	setup         *setup

	ctx     context.Context // ends with either peer
	judging sync.WaitGroup

	mu       sync.Mutex
	name     string // the agent's, as its hooks give it
	sessions map[string]*chat
	latest   *chat                         // the one that was prompted last
	held     map[string]context.CancelFunc // the agent's requests that are being judged
}

func newProxy(ctx context.Context, dirs file.Dirs, name string, editor, agent, stderr io.Writer) (*proxy, error) {
	ws, err := workspace.Open(workspace.Options{Dirs: dirs, ReadOnly: true})
	p := &proxy{
		dirs: dirs, ws: ws, stderr: stderr, ctx: ctx, name: agentName(name), prefix: "gatepost-" + rand.Text()[:8] + "-",
		editor:   peer{name: "editor", w: editor, awaited: map[string]func(*message){}},
		agent:    peer{name: "agent", w: agent, awaited: map[string]func(*message){}},
		sessions: map[string]*chat{}, held: map[string]context.CancelFunc{},
	}
	p.control = control.New(control.Options{Dirs: dirs, OwnsGrants: true, Warn: p.warn})
	p.gate = gate.New(p.control, approval.NewQueue(p, p.control.Now))
	return p, err
}

func (p *proxy) warn(text string) { fmt.Fprintln(p.stderr, "gatepost:", display.Visible(text)) }

func (p *proxy) newID() string { return p.prefix + strconv.FormatInt(p.serial.Add(1), 10) }

// pump handles the messages of one peer in order, until its output ends.
func (p *proxy) pump(r io.Reader, from, to *peer, handle func(*message)) {
	in := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := file.ReadLine(in, policy.MaxMessage)
		if errors.Is(err, file.ErrLongLine) {
			p.discard(line, from, to, err)
			continue
		}
		if len(bytes.TrimSpace(line)) > 0 {
			p.dispatch(line, from, to, handle)
		}
		if err != nil {
			return
		}
	}
}

func (p *proxy) dispatch(line []byte, from, to *peer, handle func(*message)) {
	m := &message{line: line}
	if line[len(line)-1] != '\n' {
		m.line = append(bytes.Clone(line), '\n')
	}
	if decode(line, m) != nil || m.Method == "" && m.ID == nil {
		p.discard(line, from, to, errors.New("it is not one JSON-RPC object with each name given once"))
	} else if m.Method != "" {
		handle(m)
	} else if then := p.answered(from, m.ID); then != nil {
		then(m)
	} else if !bytes.Contains(m.ID, []byte(p.prefix)) { // a late answer to a withdrawn prompt
		to.write(m.line)
	}
}

// discard drops a line, and answers whoever would wait because of that.
func (p *proxy) discard(line []byte, from, to *peer, cause error) {
	text := fmt.Sprintf("Gatepost dropped a message of the %s: %v.", from.name, cause)
	p.warn(text)
	switch m := salvage(line); {
	case m.ID == nil:
	case m.Method != "":
		from.fail(m.ID, codeInvalid, "%s", text)
	default:
		failure := encode(object{"jsonrpc": "2.0", "id": m.ID, "error": object{"code": codeRefused, "message": text}})
		p.dispatch(failure, from, to, nil)
	}
}

// await has the peer's response to a request handled by then, in place of being passed on.
func (p *proxy) await(from *peer, id jsontext.Value, then func(*message)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from.awaited[key(id)] = then
}

func (p *proxy) answered(from *peer, id jsontext.Value) func(*message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := key(id)
	defer delete(from.awaited, k)
	return from.awaited[k]
}

// fromAgent handles a request or a notification of the agent.
func (p *proxy) fromAgent(m *message) {
	switch m.Method {
	case methodUpdate:
		p.update(m)
	case methodPermission:
		p.hold(m, p.permission)
		return
	case methodRead, methodWrite:
		p.hold(m, p.file)
		return
	case methodCreate:
		p.hold(m, p.terminal)
		return
	case methodOutput:
		p.hold(m, p.output)
		return
	case methodWithdraw:
		if p.withdraw(m) {
			return
		}
	case methodWait, methodKill, methodRelease:
	default:
		if name := strings.ToLower(m.Method); strings.HasPrefix(name, "fs/") || strings.HasPrefix(name, "terminal/") {
			if m.ID != nil {
				p.agent.fail(m.ID, codeNoMethod, "Gatepost cannot judge %.60q, and so refuses it.", m.Method)
			}
			return
		}
	}
	p.editor.write(m.line)
}

// request is a request of the agent that the proxy answers or passes on.
type request struct {
	*message
	chat   *chat
	ctx    context.Context
	cancel context.CancelFunc
	// park lets the agent's later messages overtake this one.
	park func()
}

// hold runs judge, and returns when that is done or has to wait.
func (p *proxy) hold(m *message, judge func(*request)) {
	if m.ID == nil {
		p.warn("Gatepost dropped the agent's " + m.Method + ", which has no id.")
		return
	}
	c := p.chatOf(m)
	if c == nil {
		p.agent.fail(m.ID, codeParams, "Gatepost refuses %s: it names no session that the editor has opened.", m.Method)
		return
	}
	parked, id := make(chan struct{}), key(m.ID)
	r := &request{message: m, chat: c, park: sync.OnceFunc(func() { close(parked) })}
	r.line = bytes.Clone(r.line)
	r.ctx, r.cancel = context.WithCancel(c.context())
	p.mu.Lock()
	p.held[id] = r.cancel
	p.mu.Unlock()
	p.judging.Go(func() {
		defer func() {
			if fault := recover(); fault != nil {
				p.agent.fail(m.ID, codeRefused, "Gatepost failed while judging this request (%T); tell the user.", fault)
			}
			p.mu.Lock()
			delete(p.held, id)
			p.mu.Unlock()
			r.cancel()
			r.park()
		}()
		judge(r)
	})
	defer time.AfterFunc(patience, r.park).Stop()
	<-parked
}

// withdraw cancels a request that the editor has not seen, and reports whether it was one.
func (p *proxy) withdraw(m *message) bool {
	var params struct{ RequestID jsontext.Value }
	_ = decode(m.Params, &params)
	p.mu.Lock()
	defer p.mu.Unlock()
	cancel := p.held[key(params.RequestID)]
	if cancel != nil {
		cancel()
	}
	return cancel != nil
}

// fromEditor handles a request or a notification of the editor.
func (p *proxy) fromEditor(m *message) {
	var err error
	c := p.chatOf(m)
	switch {
	case m.Method == methodInitialize:
		p.await(&p.agent, m.ID, p.initialized)
	case m.Method == methodNew || m.Method == methodLoad || m.Method == methodResume || m.Method == methodFork:
		err = p.open(m)
	case c == nil:
	case m.Method == methodPrompt:
		err = p.checkModes(c)
		if err == nil {
			p.prompt(c, m)
			return
		}
	case m.Method == methodSetMode || m.Method == methodSetOption:
		err = p.setMode(c, m)
	case m.Method == methodCancel:
		defer c.interrupt(p.ctx) // the agent hears of it before its requests end
	case m.Method == methodClose || m.Method == methodDelete:
		defer p.end(c)
	}
	if err == nil {
		p.agent.write(m.line)
	} else if m.ID != nil {
		p.editor.fail(m.ID, codeParams, "Gatepost: %v.", err)
	}
}

func (p *proxy) initialized(m *message) {
	var result struct{ AgentInfo struct{ Name string } }
	_ = decode(m.Result, &result)
	p.mu.Lock()
	p.name = cmp.Or(agentName(result.AgentInfo.Name), p.name)
	name := p.name
	p.mu.Unlock()
	if gap := p.setup.gap(name); gap != "" {
		p.warn(gap)
	}
	p.editor.write(m.line)
}
