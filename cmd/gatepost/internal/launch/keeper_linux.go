package launch

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A script may leave a server in the background, whose sandbox must then be served
// after `gatepost exec` has returned. So such a command is run by a second process,
// the keeper. The first one only passes on signals, and ends when the command does.

// runInKeeper runs this command line again as a keeper, and returns the command's status.
func runInKeeper() (int, error) {
	signals := catchSignals(true)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Refused, err
	}
	files := append(inheritedFiles(0, 1, 2), uintptr(pair[1]))
	argv := slices.Insert(slices.Clone(os.Args), slices.Index(os.Args, "exec")+1, "--keeper="+strconv.Itoa(len(files)-1))
	self, err := os.Executable()
	if err != nil {
		return Refused, err
	}
	pid, err := syscall.ForkExec(self, argv, &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	unix.Close(pair[1])
	if err != nil {
		return Refused, err
	}
	go signals.forward(&child{signal: func(s syscall.Signal) {
		if s == unix.SIGSTOP {
			s = unix.SIGTSTP // the keeper stops the command first
		}
		_ = unix.Kill(pid, s)
	}}, &outputs{})

	keeper := os.NewFile(uintptr(pair[0]), "keeper")
	defer runtime.KeepAlive(keeper) // closing it ends the command
	status := make([]byte, 1)
	if n, _ := keeper.Read(status); n == 1 {
		return int(status[0]), nil
	}
	ended, err := waitFor(pid)
	if ended.Signaled() {
		return dieBy(ended.Signal()), err
	}
	return ended.ExitStatus(), err
}

// watchCaller ends the command if the process that the agent started is killed.
// release instead lets that process exit with a status.
func watchCaller(fd int, c *child) (release func(status int)) {
	caller := os.NewFile(uintptr(fd), "caller")
	released := make(chan struct{})
	go func() {
		_, _ = caller.Read(make([]byte, 1)) // nothing is ever written
		select {
		case <-released:
		default:
			c.kill()
		}
	}()
	return func(status int) {
		close(released)
		_, _ = caller.Write([]byte{byte(status)})
	}
}

// sandboxProcesses returns the folder in /proc of each process in a sandbox but its first.
func sandboxProcesses(initPID int) []string {
	dirs, _ := filepath.Glob("/proc/" + strconv.Itoa(initPID) + "/root/proc/[0-9]*") // the pattern is valid
	return slices.DeleteFunc(dirs, func(dir string) bool { return strings.HasSuffix(dir, "/1") })
}

// waitUntilUnused returns once no process in a sandbox can write to one of the streams.
// The sandbox's first process holds them open for as long as any other lives.
func waitUntilUnused(initPID int, streams []os.FileInfo) {
	holdsStream := func(dir string) bool {
		descriptors, _ := filepath.Glob(dir + "/fd/*")
		return slices.ContainsFunc(descriptors, func(path string) bool {
			held, err := os.Stat(path)
			return err == nil && slices.ContainsFunc(streams, func(stream os.FileInfo) bool { return os.SameFile(held, stream) })
		})
	}
	// A process that forks and exits can slip between two looks, so it takes two in a row.
	for pause, misses := 5*time.Millisecond, 0; misses < 2; pause = min(2*pause, time.Second) {
		if slices.ContainsFunc(sandboxProcesses(initPID), holdsStream) {
			misses = 0
		} else {
			misses, pause = misses+1, 5*time.Millisecond
		}
		time.Sleep(pause)
	}
}

// closeStreams points this process's standard streams at /dev/null, so that whoever reads them sees their end.
func closeStreams() {
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		for fd := range 3 {
			_ = unix.Dup3(null, fd, 0)
		}
	}
}
