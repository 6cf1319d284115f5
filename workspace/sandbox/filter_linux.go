package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Filter is a thread with a seccomp filter, which the processes that it starts inherit.
// It holds up their calls of connect, bind and listen until each is answered.
type Filter struct {
	Notices int // the descriptor on which their calls are reported
	work    chan func()
}

// InstallFilter starts the thread. No other thread of this process is filtered.
func InstallFilter() (*Filter, error) {
	if err := checkDescriptorAccess(); err != nil {
		return nil, fmt.Errorf("the system call pidfd_getfd, which needs Linux 5.6, cannot be used: %w", err)
	}
	f := &Filter{work: make(chan func())}
	installed := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so no other goroutine runs under the filter
		err := f.install()
		installed <- err
		if err != nil {
			return
		}
		for work := range f.work {
			work()
		}
	}()
	if err := <-installed; errors.Is(err, unix.EBUSY) {
		return nil, errors.New("another program already watches this one's system calls, as WSL's mirrored networking and some containers do")
	} else if err != nil {
		return nil, fmt.Errorf("seccomp's notifications cannot be used: %w", err)
	}
	return f, nil
}

func checkDescriptorAccess() error {
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return err
	}
	defer unix.Close(self)
	fd, err := unix.PidfdGetfd(self, self, 0)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

func (f *Filter) install() error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return errors.New("there is no filter for " + runtime.GOARCH)
	}
	const (
		load, ifEqual, result = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		numberAt, archAt      = 0, 4 // in struct seccomp_data
	)
	// Jt and Jf count the instructions to skip.
	instructions := []unix.SockFilter{
		{Code: load, K: archAt},
		{Code: ifEqual, K: arch, Jf: 4},
		{Code: load, K: numberAt},
		{Code: ifEqual, K: unix.SYS_CONNECT, Jt: 3},
		{Code: ifEqual, K: unix.SYS_LISTEN, Jt: 2},
		{Code: ifEqual, K: unix.SYS_BIND, Jt: 1},
		{Code: result, K: unix.SECCOMP_RET_ALLOW},
		{Code: result, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// Without SPEC_ALLOW, kernels before 5.16 slow a filtered process down to guard against speculation.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	f.Notices = int(fd)
	return nil
}

// Run calls work on the filtered thread.
func (f *Filter) Run(work func()) {
	done := make(chan struct{})
	f.work <- func() {
		defer close(done)
		work()
	}
	<-done
}

// tryFilter says why a sandbox of the back end could not be given its network.
func tryFilter(backend string) error {
	if info, err := os.Stat(backend); err == nil && info.Mode()&fs.ModeSetuid != 0 {
		return errors.New(backend + " is setuid, which a seccomp filter does not allow")
	}
	f, err := InstallFilter()
	if err != nil {
		return fmt.Errorf("a sandbox could not be given its network: %w", err)
	}
	close(f.work) // ends the thread
	return unix.Close(f.Notices)
}
