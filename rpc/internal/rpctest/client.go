// Package rpctest plays an editor in tests: a real LSP client of the real
// `gatepost serve`. Only tests import it.
package rpctest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
)

// Options describe the editor. The zero value opens the World's project,
// shows Gatepost's approvals and has no workspace trust of its own.
type Options struct {
	Roots       []string
	Trusted     *bool
	TrustPrompt bool
	// Plain makes it an LSP client that knows nothing of Gatepost.
	Plain bool
	// NoParent leaves out the editor's process id, for a server that cannot see the process.
	NoParent bool
	// Env is added to the World's environment.
	Env []string
	// Command stands in for `gatepost serve`, to run it under other conditions.
	Command []string
	// Answer, when set, answers each approval as it arrives.
	Answer func(wire.Approval) wire.Answer
}

// Client is one editor window. Its methods fail the test when they cannot do
// what they say, so call them from the test's goroutine; Try is for any other.
type Client struct {
	// Process is the server.
	Process *os.Process
	t       testing.TB
	conn    jsonrpc2.Conn
	stdin   io.Closer
	exited  chan struct{}
	answer  func(wire.Approval) wire.Answer

	mu      sync.Mutex
	inbox   []message
	arrived chan struct{} // closed and replaced when the inbox grows
}

type message struct {
	method string
	params jsontext.Value
	reply  chan any // for window/showMessageRequest
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// Start runs a server in w and initializes it. It ends with the test.
func Start(t testing.TB, w *fixture.World, opts Options) *Client {
	t.Helper()
	if opts.Command == nil {
		opts.Command = []string{fixture.Binary(t), "serve"}
	}
	cmd := w.Command(opts.Command[0], opts.Command[1:]...)
	cmd.Env, cmd.Stderr = append(cmd.Env, opts.Env...), os.Stderr
	c := connect(t, cmd, opts.Answer)
	if opts.Roots == nil {
		opts.Roots = []string{w.Root}
	}
	params := map[string]any{
		"processId":             os.Getpid(),
		"workspaceFolders":      Folders(opts.Roots...),
		"initializationOptions": wire.Options{Trusted: opts.Trusted},
		"capabilities":          map[string]any{},
	}
	if opts.NoParent {
		params["processId"] = nil
	}
	if !opts.Plain {
		params["capabilities"] = map[string]any{"experimental": map[string]any{
			"gatepost": wire.Capabilities{Approval: true, TrustPrompt: opts.TrustPrompt},
		}}
	}
	c.Call(protocol.MethodInitialize, params, nil)
	c.Notify(protocol.MethodInitialized, struct{}{})
	return c
}

// Folders describes directories as LSP does.
func Folders(dirs ...string) []protocol.WorkspaceFolder {
	folders := make([]protocol.WorkspaceFolder, len(dirs))
	for i, dir := range dirs {
		folders[i] = protocol.WorkspaceFolder{URI: uri.File(dir), Name: filepath.Base(dir)}
	}
	return folders
}

func connect(t testing.TB, cmd *exec.Cmd, answer func(wire.Approval) wire.Answer) *Client {
	t.Helper()
	c := &Client{t: t, answer: answer, exited: make(chan struct{}), arrived: make(chan struct{})}
	stdin, err := cmd.StdinPipe()
	c.must(err)
	stdout, err := cmd.StdoutPipe()
	c.must(err)
	c.must(cmd.Start())
	c.Process, c.stdin = cmd.Process, stdin
	c.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(pipes{stdout, stdin}))
	c.conn.Go(context.Background(), c.receive)
	go func() {
		_ = cmd.Wait() // tests kill it on purpose
		close(c.exited)
	}()
	t.Cleanup(c.Close)
	return c
}

func (c *Client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// receive keeps each message for Next. Without Options.Answer it leaves approvals pending.
func (c *Client) receive(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	own := req.Clone()
	m := message{method: own.Method(), params: jsontext.Value(own.Params())}
	if m.method == wire.MethodApproval && c.answer != nil {
		jsonrpc2.Async(ctx)
		var approval wire.Approval
		err := json.Unmarshal(m.params, &approval)
		return c.answer(approval), err
	}
	if m.method == protocol.MethodWindowShowMessageRequest {
		m.reply = make(chan any, 1)
	}
	c.mu.Lock()
	c.inbox = append(c.inbox, m)
	close(c.arrived)
	c.arrived = make(chan struct{})
	c.mu.Unlock()
	if m.reply == nil {
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	select {
	case result := <-m.reply:
		return result, nil
	case <-c.exited:
		return nil, nil
	}
}

// Try makes a request and returns its error. result may be nil.
func (c *Client) Try(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, fixture.Patience)
	defer cancel()
	return protocol.Call(ctx, c.conn, method, params, result)
}

// Call makes a request that must succeed. result may be nil.
func (c *Client) Call(method string, params, result any) {
	c.t.Helper()
	if err := c.Try(context.Background(), method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a notification. A later Call sees its effect.
func (c *Client) Notify(method string, params any) {
	c.t.Helper()
	c.must(c.conn.Notify(context.Background(), method, params))
}

// Next waits for the oldest unread message of a method and decodes its
// parameters, unless params is nil.
func (c *Client) Next(method string, params any) {
	c.t.Helper()
	c.next(method, params)
}

func (c *Client) next(method string, params any) message {
	c.t.Helper()
	timeout := time.After(fixture.Patience)
	for {
		m, arrived := c.take(method)
		if arrived == nil {
			if params != nil {
				c.must(json.Unmarshal(m.params, params))
			}
			return m
		}
		select {
		case <-arrived:
		case <-timeout:
			c.t.Fatalf("the server sent no %s", method)
		}
	}
}

// take returns a message, or else a channel to wait on.
func (c *Client) take(method string) (message, chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.inbox, func(m message) bool { return m.method == method })
	if i < 0 {
		return message{}, c.arrived
	}
	m := c.inbox[i]
	c.inbox = slices.Delete(c.inbox, i, i+1)
	return m, nil
}

// Drain discards the unread messages of a method and returns their number.
func (c *Client) Drain(method string) int {
	for n := 0; ; n++ {
		if _, none := c.take(method); none != nil {
			return n
		}
	}
}

// Approval waits for the next approval, which stays pending.
func (c *Client) Approval() wire.Approval {
	c.t.Helper()
	var approval wire.Approval
	c.Next(wire.MethodApproval, &approval)
	return approval
}

// Answer picks one of an approval's choices, confirming it if need be.
func (c *Client) Answer(approval wire.Approval, choice string) {
	c.t.Helper()
	c.Call(wire.MethodAnswer, wire.Answer{ID: approval.ID, Choice: choice, Confirmed: true}, nil)
}

// Prompt waits for the next window/showMessageRequest of a Plain client. pick
// answers it with an action's title, or dismisses it with "".
func (c *Client) Prompt() (prompt protocol.ShowMessageRequestParams, pick func(title string)) {
	c.t.Helper()
	m := c.next(protocol.MethodWindowShowMessageRequest, &prompt)
	return prompt, func(title string) {
		if title == "" {
			m.reply <- nil
		} else {
			m.reply <- protocol.MessageActionItem{Title: title}
		}
	}
}

// Close ends the server's input, as a dying editor does, and waits for it to exit.
func (c *Client) Close() {
	c.stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(fixture.Patience):
		c.t.Error("the server outlived its client")
		c.Kill()
	}
}

// Kill ends the server at once.
func (c *Client) Kill() {
	_ = c.Process.Kill() // it may have exited
	<-c.exited
}
