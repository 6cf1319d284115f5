//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// dirFD is the descriptor on which a directory is reported, by the shell and by this process.
const dirFD = 3

// child is a started command. The hooks differ between back ends.
type child struct {
	pid int
	// signal passes a signal on to the command.
	signal func(syscall.Signal)
	// finish is called once pid has ended. It reports whether the command itself was started.
	finish func() (started bool, err error)
}

func (p *process) run() (int, error) {
	runtime.LockOSThread() // the child dies with the thread that started it
	signals := make(chan os.Signal, 16)
	for _, s := range []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH, unix.SIGPIPE} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	if p.spec != nil {
		signal.Notify(signals, unix.SIGTSTP, unix.SIGCONT)
	}
	out, err := openOutputs()
	if err != nil {
		return Refused, err
	}
	files := []uintptr{0, out.stdout.input.Fd(), out.stderr.input.Fd()}
	var dirReport, dirInput *os.File
	if p.reportDir {
		syscall.CloseOnExec(dirFD)
		dirReport, dirInput, err = os.Pipe()
		if err != nil {
			return Refused, err
		}
		defer dirInput.Close()
		files = append(files, dirInput.Fd())
	}
	// Secret files are read while the sandbox is being set up.
	redactor := sync.OnceValues(p.redactor)
	if p.spec == nil {
		if _, err := redactor(); err != nil {
			return Refused, fmt.Errorf("the command was not run: %w", unchecked(err))
		}
	}
	c, err := p.start(files)
	if err != nil {
		return Refused, err
	}
	out.relay(redactor)
	go forward(signals, c, out)

	var status syscall.WaitStatus
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(c.pid, &status, 0, nil)
	}
	started, finishErr := c.finish()
	out.wait()
	if _, redactErr := redactor(); redactErr != nil {
		finishErr = errors.Join(finishErr, unchecked(redactErr))
	} else if out.hid.Load() {
		explainMarks()
	}
	if p.reportDir {
		passDir(dirReport)
	}
	err = errors.Join(err, finishErr)
	switch {
	case status.Signaled():
		return die(status.Signal()), err
	case !started:
		return Refused, errors.Join(err, errors.New("the command was not run: the sandbox could not be set up. "+
			"It needs unprivileged user namespaces, and cannot start inside another sandbox, such as Codex's: ask the user to keep only one"))
	case p.spec != nil && status.ExitStatus() > 128 && received(syscall.Signal(status.ExitStatus()-128)):
		return die(syscall.Signal(status.ExitStatus() - 128)), err // bubblewrap reports signals as a shell does
	}
	return status.ExitStatus(), err
}

// startPlain starts a program that stays in this process's group and terminal.
func startPlain(program string, argv, env []string, files []uintptr) (*child, error) {
	attr := &syscall.ProcAttr{Env: env, Files: files, Sys: dieWithParent()}
	pid, err := syscall.ForkExec(program, argv, attr)
	if errors.Is(err, syscall.ENOEXEC) { // a script without #!, which a shell would run
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", program}, argv[1:]...), attr)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", program, err)
	}
	return &child{
		pid: pid,
		signal: func(s syscall.Signal) {
			if s != unix.SIGINT && s != unix.SIGQUIT || !inForeground() {
				_ = unix.Kill(pid, s)
			}
		},
		finish: func() (bool, error) { return true, nil },
	}, nil
}

// inForeground reports whether a key typed at the terminal signals this process's whole group.
func inForeground() bool {
	group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// seen holds the signals that were passed on.
var seen sync.Map

func received(s syscall.Signal) bool {
	_, ok := seen.Load(s)
	return ok
}

func forward(signals <-chan os.Signal, c *child, out *outputs) {
	for s := range signals {
		switch s := s.(syscall.Signal); s {
		case unix.SIGPIPE: // the command gets its own when its output is closed
		case unix.SIGTSTP:
			c.signal(unix.SIGSTOP)
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
		case unix.SIGWINCH:
			out.resize()
			c.signal(s)
		default:
			seen.Store(s, true)
			c.signal(s)
		}
	}
}

// die ends this process by the signal that ended the command, where Go's runtime
// does that silently. Otherwise it returns the status that a shell would report.
func die(s syscall.Signal) int {
	if s == unix.SIGHUP || s == unix.SIGINT || s == unix.SIGTERM || s == unix.SIGKILL {
		signal.Reset(s)
		_ = unix.Kill(os.Getpid(), s)
		time.Sleep(time.Second)
	}
	return 128 + int(s)
}

// passDir copies the directory that the shell reported, if it did, to dirFD.
func passDir(report *os.File) {
	defer report.Close()
	fd, text := int(report.Fd()), make([]byte, 8192)
	if unix.SetNonblock(fd, true) != nil {
		return
	}
	if n, _ := unix.Read(fd, text); n > 0 && text[0] == '/' {
		_, _ = unix.Write(dirFD, text[:n])
	}
}
