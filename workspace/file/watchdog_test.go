package file_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"gatepost/workspace/file"
)

const (
	never = time.Hour
	soon  = time.Millisecond
)

func TestWatchReturnsTheResult(t *testing.T) {
	got, err := file.Watch(t.Context(), never, func(context.Context, *file.Watchdog) int { return 7 })
	if got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestWatchReportsAPanic(t *testing.T) {
	_, err := file.Watch(t.Context(), never, func(context.Context, *file.Watchdog) int { panic("broken") })
	if panicked, ok := errors.AsType[*file.PanicError](err); !ok || panicked.Value != "broken" {
		t.Errorf("got %v, want the panic", err)
	}
}

// expectHang runs prepare under a watchdog and then hangs, which must be given up.
func expectHang(t *testing.T, limit time.Duration, prepare func(*file.Watchdog)) {
	t.Helper()
	cause := make(chan error, 1)
	got, err := file.Watch(t.Context(), limit, func(ctx context.Context, watchdog *file.Watchdog) int {
		prepare(watchdog)
		<-ctx.Done()
		cause <- context.Cause(ctx)
		return 7
	})
	if got != 0 || !errors.Is(err, file.ErrHung) {
		t.Fatalf("got %d, %v; want ErrHung", got, err)
	}
	if err := <-cause; !errors.Is(err, file.ErrHung) {
		t.Errorf("the work's context ended with %v", err)
	}
}

func TestWatchGivesUpAHang(t *testing.T) {
	expectHang(t, soon, func(*file.Watchdog) {})
}

func TestAllowSetsANewLimit(t *testing.T) {
	expectHang(t, never, func(watchdog *file.Watchdog) { watchdog.Allow(soon) })

	synctest.Test(t, func(t *testing.T) { // on a fake clock
		_, err := file.Watch(t.Context(), time.Second, func(_ context.Context, watchdog *file.Watchdog) int {
			watchdog.Allow(time.Hour)
			time.Sleep(time.Minute)
			return 7
		})
		if err != nil {
			t.Errorf("work within the new limit: %v", err)
		}
	})
}

func TestIdleDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on a fake clock
		waited := false
		expectHang(t, time.Second, func(watchdog *file.Watchdog) {
			watchdog.Idle(func() { time.Sleep(time.Hour) })
			waited = true
		})
		if !waited {
			t.Error("the work was given up while it was idle")
		}
	})
}

func TestWorkThatWasGivenUpEndsAtItsNextStep(t *testing.T) {
	wentOn := make(chan bool)
	_, err := file.Watch(t.Context(), soon, func(ctx context.Context, watchdog *file.Watchdog) int {
		reached := false
		defer func() { wentOn <- reached }()
		<-ctx.Done()
		watchdog.Idle(func() { reached = true })
		return 7
	})
	if <-wentOn || !errors.Is(err, file.ErrHung) {
		t.Errorf("the work went on, or the error is %v", err)
	}
}

func TestANilWatchdogSetsNoLimit(t *testing.T) {
	var watchdog *file.Watchdog
	watchdog.Allow(soon)
	waited := false
	watchdog.Idle(func() { waited = true })
	if !waited {
		t.Error("Idle did not run its function")
	}
}
