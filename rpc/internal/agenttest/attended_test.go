package agenttest_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/rpc/internal/agenttest"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
)

type object = map[string]any

// user answers prompts, in the editor and in the agent. They reject what holds "--force", and allow the rest once.
type user struct {
	hasEditor bool

	mu      sync.Mutex
	prompts []string
}

func (u *user) allows(subject string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.prompts = append(u.prompts, subject)
	return !strings.Contains(subject, "--force")
}

// asked returns the prompts so far, and forgets them.
func (u *user) asked() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	prompts := u.prompts
	u.prompts = nil
	return prompts
}

// newUser opens an editor if the user is to have one.
func (b *bench) newUser(withEditor bool) *user {
	u := &user{hasEditor: withEditor}
	if withEditor {
		editor := rpctest.Start(b.T, b.w, rpctest.Options{Trusted: new(true), Answer: func(a wire.Approval) wire.Answer {
			if u.allows(a.Subject.Full) {
				return wire.Answer{Choice: wire.AllowOnce}
			}
			return wire.Answer{Choice: wire.RejectWithNote, Note: "Not that"}
		}})
		b.Cleanup(editor.Kill)
	}
	return u
}

// conversation is an agent's process that speaks one JSON message a line.
type conversation struct {
	*bench
	mu     sync.Mutex
	input  io.WriteCloser
	output *bufio.Scanner
	errors strings.Builder
	end    func()
}

func (b *bench) converse(args ...string) *conversation {
	cmd := b.Command(args...)
	c := &conversation{bench: b}
	c.input, _ = cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	c.output = bufio.NewScanner(output)
	c.output.Buffer(nil, policy.MaxMessage)
	cmd.Stderr, cmd.WaitDelay = &c.errors, time.Second
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	limit := time.AfterFunc(5*fixture.Patience, func() { _, _ = cmd.Process.Kill(), output.Close() })
	c.end = sync.OnceFunc(func() { _, _, _ = c.input.Close(), cmd.Wait(), limit.Stop() })
	return c
}

func (c *conversation) send(message object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line, _ := json.Marshal(message)
	fmt.Fprintf(c.input, "%s\n", line)
}

// receive decodes the next message, and fails the test if there is none.
func (c *conversation) receive(message any) {
	if !c.output.Scan() {
		c.end()
		c.Fatalf("%s ended early:\n%s", c.name, &c.errors)
	}
	_ = json.Unmarshal(c.output.Bytes(), message, json.MatchCaseInsensitiveNames(true)) // other messages have other shapes
}

// attend runs the steps in one of the agent's modes, with a user at the agent's own prompts.
func (b *bench) attend(u *user, mode string, steps ...agenttest.Step) {
	b.Model.Script(steps...)
	if b.name == "codex" {
		b.attendCodex(u, mode)
	} else {
		b.attendClaude(u, mode)
	}
	if got := len(b.Model.Requests()); got <= len(steps) {
		b.Errorf("the agent stopped after %d of %d steps", got, len(steps))
	}
}

// attendClaude is a client of Claude Code's SDK protocol.
func (b *bench) attendClaude(u *user, mode string) {
	c := b.converse("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--permission-prompt-tool", "stdio", "--permission-mode", mode)
	defer c.end()
	c.send(object{"type": "user", "message": object{"role": "user", "content": "go"}})
	waiting := map[string]*time.Timer{}
	for {
		var message struct {
			Type, PermissionMode string
			RequestID            string `json:"request_id"`
			Request              struct{ Input jsontext.Value }
		}
		c.receive(&message)
		switch message.Type {
		case "system":
			if message.PermissionMode != "" && message.PermissionMode != mode {
				b.Errorf("Claude Code is in mode %s, not %s", message.PermissionMode, mode)
			}
		case "control_request":
			// Claude Code shows its prompt while the hook runs, and withdraws it when the editor has answered.
			var delay time.Duration
			if u.hasEditor {
				delay = fixture.Patience / 2
			}
			waiting[message.RequestID] = time.AfterFunc(delay, func() {
				answer := object{"behavior": "deny", "message": "Not that"}
				if u.allows(string(message.Request.Input)) {
					answer = object{"behavior": "allow", "updatedInput": message.Request.Input}
				}
				c.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": message.RequestID, "response": answer}})
			})
		case "control_cancel_request":
			waiting[message.RequestID].Stop()
		case "result":
			return
		}
	}
}

// attendCodex is a client of Codex's app server. Its modes are named as Claude Code's are.
func (b *bench) attendCodex(u *user, mode string) {
	c := b.startCodexServer()
	defer c.end()
	thread := object{"cwd": b.w.Root, "approvalPolicy": "on-request", "sandbox": "workspace-write"}
	if mode == "bypassPermissions" {
		thread["approvalPolicy"], thread["sandbox"] = "never", "danger-full-access"
	}
	c.send(object{"id": 2, "method": "thread/start", "params": thread})
	for {
		var message struct {
			ID, Params, Error jsontext.Value
			Method            string
			Result            struct{ Thread struct{ ID string } }
		}
		c.receive(&message)
		switch {
		case message.Error != nil:
			b.Fatalf("Codex answers %s", message.Error)
		case message.Result.Thread.ID != "":
			c.send(object{"id": 3, "method": "turn/start", "params": object{"threadId": message.Result.Thread.ID, "input": []object{{"type": "text", "text": "go"}}}})
		case strings.HasSuffix(message.Method, "/requestApproval"):
			var request struct {
				Command string `json:"command"`
			}
			_ = json.Unmarshal(message.Params, &request) // a patch has no command
			decision := "decline"
			if u.allows(request.Command) {
				decision = "accept"
			}
			c.send(object{"id": message.ID, "result": object{"decision": decision}})
		case message.Method == "turn/completed":
			return
		}
	}
}

func (b *bench) startCodexServer() *conversation {
	c := b.converse("app-server")
	c.send(object{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "test", "version": "1"}}})
	return c
}

// trustCodexHooks does what the user does when Codex starts and finds new hooks.
func (b *bench) trustCodexHooks() {
	c := b.startCodexServer()
	defer c.end()
	c.send(object{"id": 2, "method": "hooks/list", "params": object{}})
	var response struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for response.ID != 2 {
		c.receive(&response)
	}
	config, _ := os.ReadFile(b.w.Path("~/.codex/config.toml"))
	for _, folder := range response.Result.Data {
		for _, hook := range folder.Hooks {
			config = fmt.Appendf(config, "\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
	b.w.Write("~/.codex/config.toml", string(config))
}

// escalated is a command that Codex's model asks to run outside the sandbox. Other agents just run it.
func (b *bench) escalated(command string) agenttest.Step {
	step := b.Shell(command)
	if b.name == "codex" {
		step.Args["sandbox_permissions"], step.Args["justification"] = "require_escalated", "It needs to"
	}
	return step
}
