package socket

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/file"
)

const (
	// firstSilence is how long a window has to give its first sign of life.
	firstSilence = 1500 * time.Millisecond
	// laterSilence is longer, so that a busy machine does not cost the user an
	// approval. A window that has died is noticed at once.
	laterSilence = 5 * time.Second
	// For muteMemory after a window was found mute, it gets only shortSilence.
	shortSilence = 2 * heartbeatEvery
	muteMemory   = 30 * time.Second
	// supersededCheck is how often a waiting call looks for a better window.
	supersededCheck = time.Second
)

// ErrNoWindow means that no window took the message, so the caller decides in
// its own process. After any other error the call must not run.
var ErrNoWindow = errors.New("no editor window answers")

// ErrWindowSkipped is the ErrNoWindow of a window that should have answered.
// The text of an error that wraps it is a warning for the user.
var ErrWindowSkipped error = skippedError{}

type skippedError struct{}

func (skippedError) Error() string { return ErrNoWindow.Error() }
func (skippedError) Unwrap() error { return ErrNoWindow }

var (
	errStale   = errors.New("nothing listens on its socket")
	errForeign = errors.New("its socket belongs to another user")
	// errSuperseded ends a call in a window that the user cannot reach, once there is another.
	errSuperseded = errors.New("another window takes its calls")
)

type foundKey struct{}

// WhenFound arranges for found to run once the window for a message sent with
// the returned context is known. The search can hang with the file system;
// what follows it keeps its own time.
func WhenFound(ctx context.Context, found func()) context.Context {
	return context.WithValue(ctx, foundKey{}, found)
}

// Authorize submits a request to the window of the caller's session and waits
// for the answer, for as long as the window keeps the approval open.
func Authorize(ctx context.Context, dirs file.Dirs, req *gate.Request) (gate.Answer, error) {
	return submit(ctx, dirs, &req.Caller, methodAuthorize, req)
}

// Propose is Authorize for a change to the user's settings.
func Propose(ctx context.Context, dirs file.Dirs, proposal *gate.Proposal) (gate.Answer, error) {
	return submit(ctx, dirs, &proposal.Caller, methodPropose, proposal)
}

func submit(ctx context.Context, dirs file.Dirs, caller *gate.Caller, method string, params any) (gate.Answer, error) {
	var answer gate.Answer
	if err := exchange(ctx, dirs, caller, method, params, &answer); err != nil {
		return gate.Answer{}, err
	}
	switch answer.Decision.Decision {
	case policy.Allow, policy.Ask, policy.Deny:
		return answer, nil
	}
	return gate.Answer{}, failure(errGarbage)
}

// Report passes an event to the window of the caller's session.
func Report(ctx context.Context, dirs file.Dirs, event *gate.Event) (gate.Receipt, error) {
	var receipt gate.Receipt
	err := exchange(ctx, dirs, &event.Caller, methodReport, event, &receipt)
	return receipt, err
}

// exchange sends a message to the best window that answers, and decodes its reply into result.
func exchange(ctx context.Context, dirs file.Dirs, caller *gate.Caller, method string, params, result any) error {
	for {
		if err := tryWindows(ctx, dirs, caller, method, params, result); !errors.Is(err, errSuperseded) {
			return err
		}
	}
}

func tryWindows(ctx context.Context, dirs file.Dirs, caller *gate.Caller, method string, params, result any) error {
	windows := registryOf(dirs)
	entries, err := windows.find(dirs, caller)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrWindowSkipped, err)
	}
	pruned := false
	for _, e := range entries {
		if found, ok := ctx.Value(foundKey{}).(func()); ok {
			found()
		}
		superseded := func() bool { return method != methodReport && windows.superseded(e.window, dirs, caller) }
		taken, err := windows.call(ctx, e.window, superseded, method, params, result)
		switch {
		case err == nil, errors.Is(err, errSuperseded):
			return err
		case ctx.Err() != nil:
			return fmt.Errorf("gave up waiting for the editor: %w", context.Cause(ctx))
		case errors.Is(err, errStale):
			if !pruned {
				pruned = true
				_ = windows.update(func(live []entry) []entry { return live }) // only saves later hooks time
			}
		case taken || e.strict:
			return failure(err)
		default:
			return fmt.Errorf("%w, so Gatepost decides without one: %w", ErrWindowSkipped, failure(err))
		}
	}
	return ErrNoWindow
}

// refusal is a window's own account of why it did not serve a message.
type refusal string

func (r refusal) Error() string { return string(r) }

// failure explains to a user what went wrong with a window.
func failure(cause error) error {
	switch {
	case errors.As(cause, new(refusal)):
		return cause
	case errors.Is(cause, os.ErrDeadlineExceeded):
		cause = errors.New("it does not respond")
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF):
		cause = errors.New("it closed before it answered")
	}
	return fmt.Errorf("the editor window for this project cannot be used (%w); reload the window", cause)
}

// call makes one exchange with a window. taken reports that the window may have begun
// to serve the message, and so have shown it to the user. The call is withdrawn
// if superseded, which is asked from time to time, reports true.
func (r registry) call(ctx context.Context, window string, superseded func() bool, method string, params, result any) (taken bool, err error) {
	c, err := dial(r.path(window, socketName))
	if err != nil {
		return false, err
	}
	defer c.Close()
	frame := encodeFrame(method, params)
	c.deadline = time.Now().Add(firstSilence)
	// A window that refuses a frame may close without reading it all, so its
	// reply says more than a failed write.
	sent := c.write(frame) == nil

	in := bufio.NewReader(c)
	if err := awaitFirstByte(c, in, r.path(window, muteName)); err != nil {
		taken = sent && errors.Is(err, io.EOF) // a frame that was left unread gives a reset instead
		if !taken && !errors.Is(err, os.ErrDeadlineExceeded) && !r.listens(window) {
			return false, errStale
		}
		return taken, err
	}
	checked := time.Now()
	for {
		next, err := in.Peek(1)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return true, err
		}
		if next[0] != heartbeat {
			break
		}
		taken = true
		c.deadline = time.Now().Add(laterSilence)
		_, _ = in.Discard(1)
		if time.Since(checked) >= supersededCheck && in.Buffered() == 0 {
			checked = time.Now()
			if superseded() {
				return true, errSuperseded
			}
		}
	}
	word, body, err := readFrame(in)
	var message string
	switch {
	case err != nil:
		return taken, err
	case word == replyVersion:
		return false, errVersion
	case word == replyOK:
		return true, decode(body, result)
	case word == replyError && decode(body, &message) == nil:
		return true, refusal(message)
	}
	return taken, errGarbage
}

// awaitFirstByte waits for a window's first byte. The time of the file at mark says
// when it was last found mute, which spares the next hooks most of the wait.
func awaitFirstByte(c *clientConn, in *bufio.Reader, mark string) error {
	last := c.deadline
	defer func() { c.deadline = last }()
	if soon := time.Now().Add(shortSilence); soon.Before(last) {
		c.deadline = soon
	}
	_, err := in.Peek(1)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	if info, statErr := os.Stat(mark); statErr == nil && time.Since(info.ModTime()).Abs() < muteMemory {
		return err
	}
	c.deadline = last
	_, err = in.Peek(1)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_ = os.WriteFile(mark, nil, 0o600)
	}
	return err
}
