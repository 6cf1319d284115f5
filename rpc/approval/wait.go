package approval

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gatepost/rpc/wire"
	"gatepost/workspace/file"
)

// clockCheck is how often a pending approval looks at the wall clock, and at
// what the command line may have done to its session.
const clockCheck = 500 * time.Millisecond

// GaveUp says why an approval ends with ErrGaveUp.
const GaveUp = "The agent stopped waiting before the user answered."

// The errors of Wait.
var (
	ErrExpired  = errors.New("the user did not answer in time")
	ErrGaveUp   = errors.New("the agent stopped waiting")
	ErrOutdated = errors.New("the approval is out of date")
	// ErrEditorLost is also the cause of a request's context when it was not the agent that gave up.
	ErrEditorLost = errors.New("the editor closed")
)

// Prompt is an approval that is ready to be shown.
type Prompt struct {
	*wire.Approval
	// Recheck is nil for an approval that depends on no verdict.
	Recheck Rechecker

	preview *previewer // nil if there is nothing to preview
	// changes is the set of real paths that the call changes, and nameFile words one for display.
	changes  map[string]bool
	nameFile func(path string) string
}

// Rechecker tells when a pending approval no longer stands.
type Rechecker interface {
	// Reloaded returns a channel that is closed once settings or trust may have changed.
	Reloaded() <-chan struct{}
	// Outdated is called after a reload, and otherwise from time to time. It
	// returns why the approval must be withdrawn, ready for display, or "".
	Outdated(reloaded bool) string
}

// reply is what an Asker returned.
type reply struct {
	wire.Answer
	err error
}

// Wait shows a prompt until the user answers, and returns once it is off the
// screen. The time spent waiting does not count against the watchdog.
func (q *Queue) Wait(ctx context.Context, watchdog *file.Watchdog, p *Prompt) (wire.Answer, error) {
	previewing, stopPreview := context.WithCancel(ctx)
	defer stopPreview()
	first, updates := q.startPreview(previewing, p)
	first, updates = q.followUnsaved(previewing, p, first, updates)
	replies, withdraw := q.show(ctx, first, updates)
	why := "Gatepost failed."
	defer func() { withdraw(why) }()
	// This goroutine may be stuck in the file system when its request is given up.
	stopWatching := context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), file.ErrHung) {
			withdraw("The call was denied: " + file.ErrHung.Error() + ".")
		}
	})
	defer stopWatching()
	tick := time.NewTicker(clockCheck)
	defer tick.Stop()
	for {
		var reloads <-chan struct{}
		if p.Recheck != nil {
			reloads = p.Recheck.Reloaded()
		}
		var got *reply
		reloaded := false
		watchdog.Idle(func() {
			select {
			case r := <-replies:
				got = &r
			case <-reloads:
				reloaded = true
			case <-tick.C:
			case <-ctx.Done():
			}
		})
		cause := context.Cause(ctx)
		switch {
		case cause != nil && !errors.Is(cause, ErrEditorLost):
			why = GaveUp
			return wire.Answer{}, ErrGaveUp
		case q.now().After(p.Expires):
			why = "Nobody answered in time, so the call was denied."
			return wire.Answer{}, ErrExpired
		case cause != nil, got != nil && got.err != nil:
			return wire.Answer{}, ErrEditorLost
		case got != nil:
			return got.Answer, nil
		case p.Recheck != nil:
			if outdated := p.Recheck.Outdated(reloaded); outdated != "" {
				why = outdated
				return wire.Answer{}, ErrOutdated
			}
		}
	}
}

// show starts an approval. Calling withdraw ends it, and waits until it is off the screen.
func (q *Queue) show(ctx context.Context, approval *wire.Approval, updates <-chan *wire.Approval) (replies <-chan reply, withdraw func(why string)) {
	asking, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	answered := make(chan reply, 1)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if fault := recover(); fault != nil {
				answered <- reply{err: fmt.Errorf("%v", fault)}
			}
		}()
		answer, err := q.asker.Ask(asking, approval, updates)
		answered <- reply{answer, err}
	}()
	return answered, func(why string) {
		cancel(errors.New(why))
		<-done
	}
}
