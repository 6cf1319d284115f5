package file

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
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
	mu      sync.Mutex
	timer   *time.Timer
	limit   time.Duration
	began   time.Time // of the limit; zero while there is none
	givenUp bool
}

const (
	// On a busy machine, work that is not hung gets up to maxPatience, or five times its limit.
	maxPatience = 10 * time.Second
	// It is taken not to hang if the process gets workingTime of the processor within lookTime.
	lookTime    = 100 * time.Millisecond
	workingTime = 500 * time.Microsecond
)

// Watch runs work on a goroutine of its own, since a system call on a hung mount
// cannot be interrupted, and waits for it for limit. The error is a *PanicError,
// or ErrHung, which is then also the cause of work's context.
func Watch[T any](ctx context.Context, limit time.Duration, work func(context.Context, *Watchdog) T) (result T, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer func() { cancel(err) }()
	watchdog := &Watchdog{timer: time.NewTimer(limit), limit: limit, began: time.Now()}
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
	for {
		select {
		case err = <-done:
			return value, err
		case <-watchdog.timer.C:
		}
		used := processorTime()
		select {
		case err = <-done:
			return value, err
		case <-time.After(lookTime):
		}
		if watchdog.giveUp(processorTime()-used >= workingTime) {
			return result, ErrHung
		}
	}
}

// giveUp decides about work whose timer has fired.
func (w *Watchdog) giveUp(working bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	spent := time.Since(w.began)
	switch {
	case w.began.IsZero() || spent < w.limit: // the work has set another limit meanwhile
	case working && spent < min(5*w.limit, maxPatience):
		w.timer.Reset(0)
	default:
		w.givenUp = true
	}
	return w.givenUp
}

// Allow starts the time again, with a new limit.
func (w *Watchdog) Allow(limit time.Duration) {
	if w == nil {
		return
	}
	w.stop()
	w.start(limit)
}

// Idle runs wait without a limit, and then starts the time again. It is for
// waiting on a person, or on something that keeps its own time.
func (w *Watchdog) Idle(wait func()) {
	if w != nil {
		w.stop()
		defer w.start(w.limit)
	}
	wait()
}

func (w *Watchdog) start(limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.limit, w.began = limit, time.Now()
	w.timer.Reset(limit)
}

func (w *Watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.givenUp {
		runtime.Goexit()
	}
	w.began = time.Time{}
	w.timer.Stop()
}
