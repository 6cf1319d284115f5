package file

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// ErrHung is the error of work that Watch gave up.
var ErrHung = errors.New("it takes too long, perhaps because a file system hangs")

// PanicError is the error of work that panicked. Value may quote the work's input.
type PanicError struct{ Value any }

func (p *PanicError) Error() string { return fmt.Sprint(p.Value) }

// Watchdog keeps the time of the work that Watch runs. Only that work's
// goroutine may use it, and each method ends the goroutine if the work was given
// up. A nil Watchdog sets no limit.
type Watchdog struct {
	timer *time.Timer
	limit time.Duration
}

// Watch runs work on a goroutine of its own, since a system call on a hung mount
// cannot be interrupted, and waits for it for limit. The error is a *PanicError,
// or ErrHung, which is then also the cause of work's context.
func Watch[T any](ctx context.Context, limit time.Duration, work func(context.Context, *Watchdog) T) (result T, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer func() { cancel(err) }()
	watchdog := &Watchdog{timer: time.NewTimer(limit), limit: limit}
	defer watchdog.timer.Stop()
	var value T
	done := make(chan error, 1)
	go func() {
		ReserveStack()
		defer func() {
			if fault := recover(); fault != nil {
				done <- &PanicError{fault}
			}
		}()
		value = work(ctx, watchdog)
		done <- nil
	}()
	select {
	case err = <-done:
		return value, err
	case <-watchdog.timer.C:
		return result, ErrHung
	}
}

// Allow starts the time again, with a new limit.
func (w *Watchdog) Allow(limit time.Duration) {
	if w == nil {
		return
	}
	w.stop()
	w.limit = limit
	w.timer.Reset(limit)
}

// Idle runs wait without a limit, and then starts the time again. It is for
// waiting on a person, or on something that keeps its own time.
func (w *Watchdog) Idle(wait func()) {
	if w != nil {
		w.stop()
		defer w.timer.Reset(w.limit)
	}
	wait()
}

func (w *Watchdog) stop() {
	if !w.timer.Stop() {
		runtime.Goexit()
	}
}
