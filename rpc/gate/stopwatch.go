package gate

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"gatepost/policy"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

const (
	// choreTime bounds the work around a judgment, which may wait for a lock or
	// for the disk. Finding the session and judging get policy.Timeout together.
	choreTime = 12 * time.Second
	// lateLogTime is how long the answer to a hung request waits for its record.
	lateLogTime = 50 * time.Millisecond
)

// errHung is why work was given up.
var errHung = errors.New("it takes too long, perhaps because a file system hangs")

// stopwatch limits the time that a request spends on anything but waiting for
// the user or the reviewer. Only the request's goroutine may use it, and each
// method ends that goroutine if the request was given up. A nil one has no limit.
type stopwatch struct {
	timer   *time.Timer
	running bool
}

func (s *stopwatch) pause() {
	if s == nil || !s.running {
		return
	}
	s.running = false
	if !s.timer.Stop() {
		runtime.Goexit()
	}
}

// allow gives the next stretch of work its time.
func (s *stopwatch) allow(d time.Duration) {
	s.pause()
	if s != nil {
		s.running = true
		s.timer.Reset(d)
	}
}

// timed runs work on a goroutine of its own, since a system call on a hung
// mount cannot be interrupted. The error is errHung, which is then also the
// cause of work's context, or else describes a panic.
func timed[T any](ctx context.Context, work func(context.Context, *stopwatch) T) (result T, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer func() { cancel(err) }()
	watch := &stopwatch{timer: time.NewTimer(policy.Timeout), running: true}
	defer watch.timer.Stop()
	var value T
	done := make(chan error, 1)
	go func() {
		file.ReserveStack()
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("%v", fault)
			}
		}()
		value = work(ctx, watch)
		done <- nil
	}()
	select {
	case err = <-done:
		return value, err
	case <-watch.timer.C:
		return result, errHung
	}
}

// failed is the decision for a call whose work ended with an error of timed.
func failed(err error) policy.Decision {
	if errors.Is(err, errHung) {
		return policy.TimedOut()
	}
	return policy.Refusal("internal-error", fmt.Sprintf("Gatepost failed while judging this call (%v); tell the user.", err)).Redacted(nil)
}

// abandon denies a request that failed. The secrets of its place are unknown,
// so the record quotes nothing of the call; and the log may be what hangs.
func (g *Gate) abandon(req *Request, err error) Answer {
	d, logged := failed(err), make(chan struct{})
	record := state.Record{
		Time: g.now(), Event: state.EventDecided, Agent: req.Agent, Session: req.Session, Key: state.SessionKey(req.Agent, req.Session), By: byFault,
		Decision: string(d.Decision), Risk: string(d.Risk), Rule: d.Rule, Reason: d.Reason,
	}
	go func() {
		defer close(logged)
		_ = state.AppendLog(g.opts.Dirs, &record) // the next call warns of a log that cannot be written
	}()
	wait := lateLogTime
	if !errors.Is(err, errHung) {
		wait = policy.Timeout
	}
	select {
	case <-logged:
	case <-time.After(wait):
	}
	return Answer{Decision: d}
}
