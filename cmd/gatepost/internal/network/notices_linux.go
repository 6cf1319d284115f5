package network

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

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

// serveCalls answers each call that a sandbox.Filter reports with what handle returns, for the rest of this process's life.
func serveCalls(notices int, handle func(*call) error) {
	for {
		c := &call{notices: notices}
		switch c.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notice)) {
		case 0:
			go func() { c.respond(handle(c)) }()
		case unix.EINTR, unix.ENOENT: // a signal came, here or to the caller
		default:
			unix.Close(notices) // calls then fail, where they would hang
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
	_ = c.insist(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // fails if the caller no longer waits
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
