//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// dirFD is the descriptor on which a directory is reported, by the shell and by this process.
const dirFD = 3

// child is a started command. Its functions depend on the sandbox that it runs in.
type child struct {
	pid int
	// signal passes a signal on to the command.
	signal func(syscall.Signal)
	// finish is called once pid has ended. It reports whether the command itself was started.
	finish func() (started bool, err error)
}

func (p *process) run() (int, error) {
	runtime.LockOSThread() // the child dies with the thread that started it
	signals := catchSignals(p.spec != nil)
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
			return Refused, fmt.Errorf("the command was not run: %w", errUnchecked(err))
		}
	}
	c, err := p.start(files)
	if err != nil {
		return Refused, err
	}
	out.relay(redactor)
	go signals.forward(c, out)

	status, err := waitFor(c.pid)
	started, finishErr := c.finish()
	out.wait()
	if _, redactErr := redactor(); redactErr != nil {
		finishErr = errors.Join(finishErr, errUnchecked(redactErr))
	} else if out.hid.Load() {
		printRedactionNotice()
	}
	if p.reportDir {
		passDir(dirReport)
	}
	err = errors.Join(err, finishErr)
	// Bubblewrap reports a signal as a shell does.
	reported := syscall.Signal(status.ExitStatus() - signalStatus)
	switch {
	case status.Signaled():
		return dieBy(status.Signal()), err
	case !started:
		return Refused, errors.Join(err, errors.New("the command was not run: the sandbox could not be set up. "+
			"It needs unprivileged user namespaces, and cannot start inside another sandbox, such as the agent's own: ask the user to keep only one"))
	case p.spec != nil && signals.wasForwarded(reported):
		return dieBy(reported), err
	}
	return status.ExitStatus(), err
}

func waitFor(pid int) (syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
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
			// The terminal has sent the signal of a typed key to the command too.
			typed := (s == unix.SIGINT || s == unix.SIGQUIT) && inForeground()
			if !typed {
				_ = unix.Kill(pid, s)
			}
		},
		finish: func() (bool, error) { return true, nil },
	}, nil
}

// passDir copies the directory that the shell reported, if it did, to dirFD.
func passDir(report *os.File) {
	defer report.Close()
	fd := int(report.Fd())
	if unix.SetNonblock(fd, true) != nil {
		return
	}
	text := make([]byte, 8192)
	if n, _ := unix.Read(fd, text); n > 0 && text[0] == '/' {
		_, _ = unix.Write(dirFD, text[:n])
	}
}
