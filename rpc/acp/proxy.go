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
	judged   map[string]context.CancelFunc // the agent's requests that are being judged
}

func newProxy(ctx context.Context, dirs file.Dirs, name string, editor, agent, stderr io.Writer) (*proxy, error) {
	ws, err := workspace.Open(workspace.Options{Dirs: dirs, ReadOnly: true})
	p := &proxy{
		dirs: dirs, ws: ws, stderr: stderr, ctx: ctx, name: agentName(name), prefix: "gatepost-" + rand.Text()[:8] + "-",
		editor:   peer{name: "editor", w: editor, awaited: map[string]func(*message){}},
		agent:    peer{name: "agent", w: agent, awaited: map[string]func(*message){}},
		sessions: map[string]*chat{}, judged: map[string]context.CancelFunc{},
	}
	p.control = control.New(control.Options{Dirs: dirs, OwnsGrants: true, Warn: p.warn})
	p.gate = gate.New(p.control, approval.NewQueue(p, p.control.Now))
	return p, err
}

func (p *proxy) warn(text string) { fmt.Fprintln(p.stderr, "gatepost:", display.Visible(text)) }

func (p *proxy) newID() string { return p.prefix + strconv.FormatInt(p.serial.Add(1), 10) }

// readMessages handles the messages of one peer in order, until its output ends.
func (p *proxy) readMessages(r io.Reader, from, to *peer, handle func(*message)) {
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
	switch m := readHead(line); {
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
	from.awaited[canonicalJSON(id)] = then
}

func (p *proxy) answered(from *peer, id jsontext.Value) func(*message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k := canonicalJSON(id)
	defer delete(from.awaited, k)
	return from.awaited[k]
}

// fromAgent handles a request or a notification of the agent.
func (p *proxy) fromAgent(m *message) {
	switch m.Method {
	case methodUpdate:
		p.update(m)
	case methodPermission:
		p.judgeInOrder(m, p.permission)
		return
	case methodRead, methodWrite:
		p.judgeInOrder(m, p.file)
		return
	case methodCreate:
		p.judgeInOrder(m, p.terminal)
		return
	case methodOutput:
		p.judgeInOrder(m, p.output)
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
	if gap := p.setup.unjudgedReads(name); gap != "" {
		p.warn(gap)
	}
	p.editor.write(m.line)
}
