// Package hook answers the hooks of coding agents. It only translates: a
// payload into a request or an event for the gate, and the gate's answer into
// the form that this agent honours.
package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/socket"
	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// An agent runs the call when its hook is too slow, so the hook denies first.
const (
	// MaxWait is the longest that the hook waits for an approval.
	MaxWait = agent.HookTimeout - 20*time.Second
	// maxWork bounds whatever does not wait for a person. It is below every
	// agent's default timeout.
	maxWork = 25 * time.Second
)

// A hook ends in a moment, so unless its payload is large it collects garbage only
// past 16 MiB. Thousands of rules, or a large project's listing, then need no collection.
const (
	smallPayload    = 1 << 20
	rareCollections = 400
)

// Blocked is the exit status that stops a call in every agent, provided that
// there is text on the standard error.
const Blocked = 2

// byteOrderMark starts a payload, once or twice, that Windows PowerShell has passed on.
const byteOrderMark = "\ufeff"

// Run answers one payload of the hook that is registered for an agent, and
// returns the exit status. Whatever goes wrong, a tool call gets a denial.
// After a timeout Run leaves its work running, for the process's exit to end.
func Run(name string, stdin io.Reader, stdout, stderr io.Writer) int {
	if err := agent.CheckName(name); err != nil {
		fmt.Fprintln(stderr, "gatepost:", err)
		return Blocked
	}
	e := &exchange{agent: name}
	m, r := e.finish(stdin, maxWork)
	out := m.write(m, r).encode()
	if out != nil {
		if _, err := stdout.Write(append(out, '\n')); err != nil {
			fmt.Fprintln(stderr, "gatepost: cannot answer:", err)
			return Blocked
		}
	}
	if m.event == unknown {
		fmt.Fprintln(stderr, r.reason)
		return Blocked
	} else if r.warning != "" {
		fmt.Fprintln(stderr, r.warning)
	}
	return 0
}

// exchange is one run of the hook.
type exchange struct {
	agent    string
	watchdog *file.Watchdog
	message  atomic.Pointer[message] // once the payload is read
}

// finish returns the message and its reply in time, even if answering hangs or panics.
func (e *exchange) finish(stdin io.Reader, limit time.Duration) (*message, *reply) {
	var r *reply
	answerErr, err := file.Watch(context.Background(), limit, func(_ context.Context, watchdog *file.Watchdog) (err error) {
		e.watchdog = watchdog
		r, err = e.answer(stdin)
		return err
	})
	if fault, ok := errors.AsType[*file.PanicError](err); ok {
		err = fmt.Errorf("an internal error stopped it (%T)", fault.Value) // the value may quote a secret
	} else if err != nil {
		err = errors.New("no answer came in time, perhaps because a file system hangs")
	}
	m := e.message.Load()
	if m == nil {
		m, _ = read(e.agent, nil)
	}
	if failure := cmp.Or(err, answerErr); failure != nil {
		return m, m.failed(failure)
	}
	return m, r
}

// failed is the reply when the gate could not be heard.
func (m *message) failed(err error) *reply {
	cause := strings.TrimSuffix(err.Error(), ".")
	switch m.event {
	case unknown, beforeTool, ownPrompt:
		return &reply{verdict: policy.Deny, reason: "Gatepost denied this call because it could not judge it: " + cause + ". Tell the user, who can run `gatepost doctor`."}
	case afterTool:
		if m.output != nil {
			return &reply{output: withheld(m.output, "[Gatepost withheld this output because it could not check it for secrets: "+cause+".]")}
		}
	}
	return &reply{warning: "Gatepost: " + cause + "."}
}

func (e *exchange) answer(stdin io.Reader) (*reply, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, policy.MaxMessage+1))
	if err != nil {
		return nil, fmt.Errorf("the payload cannot be read: %w", err)
	} else if len(data) > policy.MaxMessage {
		data = bytes.TrimLeft(data, byteOrderMark)
		if m, _ := read(e.agent, outline(io.MultiReader(bytes.NewReader(data), stdin))); m.event == afterTool {
			e.message.Store(m) // so that its output is withheld
		}
		_, _ = io.Copy(io.Discard, stdin) // a broken pipe would count as a failed hook
		return nil, fmt.Errorf("the payload is larger than the limit of %d MiB", policy.MaxMessage>>20)
	}
	if len(data) < smallPayload {
		debug.SetGCPercent(rareCollections)
	}
	m, err := read(e.agent, bytes.TrimLeft(data, byteOrderMark))
	if err == nil && !filepath.IsAbs(m.Cwd) {
		m.Cwd, err = file.Abs(m.Cwd)
	}
	m.Process = state.CallingProcess()
	m.tool.Agent, m.tool.Cwd = m.Agent, m.Cwd
	e.message.Store(m)
	if err != nil {
		return nil, fmt.Errorf("the payload cannot be read: %w", err)
	}
	e.watchdog.Allow(policy.Timeout) // until a window or a gate keeps the time
	dirs, err := file.DirsFromEnv()
	if err != nil {
		return nil, err
	}
	if !control.Headless() {
		_ = workspace.ShareSettings(dirs) // a window may have another environment
	}
	if m.event == beforeTool || m.event == ownPrompt {
		return e.judge(dirs, m)
	}
	return e.report(dirs, m)
}

// deliver takes a request or an event to the session's window, or else to a
// gate in this process. The warning names a window that should have answered.
// A window that is found has wait to answer.
func deliver[In, Out any](e *exchange, wait time.Duration, dirs file.Dirs, in In,
	toWindow func(context.Context, file.Dirs, In) (Out, error), inProcess func(*gate.Gate) (Out, error),
) (out Out, warning string, err error) {
	if !control.Headless() {
		ctx := socket.WhenFound(context.Background(), func() { e.watchdog.Allow(wait) })
		out, err = toWindow(ctx, dirs, in)
		if !errors.Is(err, socket.ErrNoWindow) {
			return out, "", err
		}
		if errors.Is(err, socket.ErrWindowSkipped) {
			warning = "Gatepost: " + err.Error()
		}
	}
	e.watchdog.Allow(maxWork)
	out, err = inProcess(gate.WithoutEditor(dirs, e.message.Load().editorRoots...))
	return out, warning, err
}

func joinLines(a, b string) string { return strings.TrimSpace(a + "\n" + b) }
