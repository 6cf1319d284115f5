//go:build unix

package launch

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalStatus plus a signal's number is the exit status by which a shell reports it.
const signalStatus = 128

// signalRelay passes this process's signals on to the command.
type signalRelay struct {
	caught    chan os.Signal
	forwarded sync.Map // a set of syscall.Signal
}

// catchSignals holds signals back until forward is called. A sandboxed command
// is in a process group of its own, so it also needs those of job control.
func catchSignals(sandboxed bool) *signalRelay {
	r := &signalRelay{caught: make(chan os.Signal, 16)}
	for _, s := range []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH, unix.SIGPIPE} {
		if !signal.Ignored(s) {
			signal.Notify(r.caught, s)
		}
	}
	if sandboxed {
		signal.Notify(r.caught, unix.SIGTSTP, unix.SIGCONT)
	}
	return r
}

// forward runs for the rest of the process's life.
func (r *signalRelay) forward(c *child, out *outputs) {
	for s := range r.caught {
		switch s := s.(syscall.Signal); s {
		case unix.SIGPIPE: // the command gets its own when its output is closed
		case unix.SIGTSTP:
			c.signal(unix.SIGSTOP)
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
		case unix.SIGWINCH:
			out.resize()
			c.signal(s)
		default:
			r.forwarded.Store(s, true)
			c.signal(s)
		}
	}
}

// askedToEnd reports whether the command was sent a signal that is meant to end it.
func (r *signalRelay) askedToEnd() bool {
	return r.wasForwarded(unix.SIGHUP) || r.wasForwarded(unix.SIGINT) || r.wasForwarded(unix.SIGQUIT) || r.wasForwarded(unix.SIGTERM)
}

func (r *signalRelay) wasForwarded(s syscall.Signal) bool {
	_, ok := r.forwarded.Load(s)
	return ok
}

// inForeground reports whether a key typed at the terminal signals this process's whole group.
func inForeground() bool {
	group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// dieBy ends this process by the signal that ended the command, where Go's runtime
// does that silently. Otherwise it returns the status that a shell would report.
func dieBy(s syscall.Signal) int {
	if s == unix.SIGHUP || s == unix.SIGINT || s == unix.SIGTERM || s == unix.SIGKILL {
		signal.Reset(s)
		_ = unix.Kill(os.Getpid(), s)
		time.Sleep(time.Second)
	}
	return signalStatus + int(s)
}
