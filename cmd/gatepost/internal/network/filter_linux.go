package network

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filter is a thread with a seccomp filter, which the processes that it starts inherit.
type filter struct {
	notices int // the descriptor on which their calls are reported
	work    chan func()
}

// installFilter starts the thread. No other thread of this process is filtered.
func installFilter() (*filter, error) {
	if err := checkDescriptorAccess(); err != nil {
		return nil, fmt.Errorf("the system call pidfd_getfd, which needs Linux 5.6, cannot be used: %w", err)
	}
	f := &filter{work: make(chan func())}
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

func (f *filter) install() error {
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
	f.notices = int(fd)
	return nil
}

// run calls work on the filtered thread.
func (f *filter) run(work func()) {
	done := make(chan struct{})
	f.work <- func() {
		defer close(done)
		work()
	}
	<-done
}

// notice is a struct seccomp_notif.
type notice struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is a struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// call is a system call that waits for its result.
type call struct {
	notice
	notices int
}

// errProceed is the result that lets the kernel carry a call out, in the sandbox's namespace.
var errProceed = errors.New("left to the kernel")

// serve answers each call with what handle returns, for the rest of this process's life.
func (f *filter) serve(handle func(*call) error) {
	for {
		c := &call{notices: f.notices}
		switch c.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notice)) {
		case 0:
			go func() { c.respond(handle(c)) }()
		case unix.EINTR, unix.ENOENT: // a signal came, here or to the caller
		default:
			unix.Close(f.notices) // calls then fail, where they would hang
			return
		}
	}
}

func (c *call) control(request uintptr, argument unsafe.Pointer) syscall.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.notices), request, uintptr(argument))
	return errno
}

// insist is control for a request that a signal to this process must not lose.
func (c *call) insist(request uintptr, argument unsafe.Pointer) syscall.Errno {
	for {
		if errno := c.control(request, argument); errno != unix.EINTR {
			return errno
		}
	}
}

func (c *call) respond(result error) {
	r := response{id: c.id, errno: -int32(errnoOf(result))}
	if errors.Is(result, errProceed) {
		r = response{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	}
	c.insist(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // fails if the caller no longer waits
}

// waits reports whether the caller has neither ended nor been interrupted by a signal.
func (c *call) waits() bool {
	// Kernels before 5.9 know the request only by this number, and later ones accept it too.
	const idValid = 0x80082102
	return c.insist(idValid, unsafe.Pointer(&c.id)) == 0
}

// address copies the struct sockaddr of a connect or bind. It is empty if that cannot be read.
func (c *call) address() []byte {
	size := min(int(uint32(c.args[2])), unix.SizeofSockaddrAny)
	if size == 0 {
		return nil
	}
	address := make([]byte, size)
	local := []unix.Iovec{{Base: &address[0]}}
	local[0].SetLen(size)
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(c.args[1]), Len: size}}, 0)
	if err != nil || n != size {
		return nil
	}
	return address
}

// socket returns a descriptor of this process for the socket of the call.
func (c *call) socket() (int, error) {
	process, err := unix.PidfdOpen(int(c.thread), 0)
	if err != nil { // it is not the first thread of its process
		process, err = unix.PidfdOpen(c.processID(), 0)
	}
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	if !c.waits() { // so the id is still the caller's
		return -1, unix.ESRCH
	}
	return unix.PidfdGetfd(process, int(int32(c.args[0])), 0)
}

func (c *call) procPath(name string) string {
	return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name
}

func (c *call) processID() int {
	status, _ := os.ReadFile(c.procPath("status"))
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	pid, _ := strconv.Atoi(digits)
	return pid
}
