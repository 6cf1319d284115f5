//go:build unix

package launch

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"gatepost/policy/redact"
)

// stream carries one of the command's outputs through the redactor.
type stream struct {
	input  *os.File // the command writes here
	source *os.File // the other end of input
	dst    *os.File // gets the redacted text
	// inputInfo identifies input after this process has closed it.
	inputInfo os.FileInfo
	closed    bool // source has ended
	raw       bool // it carries data, which is not redacted
}

// outputs are a command's standard output and error. They are one stream when
// they go to the same place, which keeps their order.
type outputs struct {
	stdout, stderr *stream
	all            []*stream
	// A pipe that is written to when the command has ended, to wake the relays.
	endRead, endWrite *os.File
	relays            sync.WaitGroup
	hid               atomic.Bool // a secret was replaced
}

func openOutputs() (o *outputs, err error) {
	o = &outputs{}
	o.endRead, o.endWrite, err = os.Pipe()
	if err != nil {
		return nil, err
	}
	o.stdout, err = o.open(os.Stdout)
	if err != nil {
		return nil, err
	}
	o.stderr = o.stdout
	if !sameFile(os.Stdout, os.Stderr) {
		o.stderr, err = o.open(os.Stderr)
	}
	return o, err
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// open gives the command a terminal if dst is one, and otherwise a pipe.
func (o *outputs) open(dst *os.File) (s *stream, err error) {
	s = &stream{dst: dst}
	o.all = append(o.all, s)
	if term.IsTerminal(int(dst.Fd())) {
		s.source, s.input, err = pty.Open()
		if err == nil {
			_ = pty.InheritSize(dst, s.source)
			_, err = term.MakeRaw(int(s.input.Fd())) // the real terminal translates line ends
			return s, err
		}
	}
	s.source, s.input, err = os.Pipe()
	return s, err
}

func (o *outputs) resize() {
	for _, s := range o.all {
		_ = pty.InheritSize(s.dst, s.source) // fails for a pipe
	}
}

// relay starts copying. The command has its own descriptors by now. blocks may be nil.
func (o *outputs) relay(redactor func() (*redact.Redactor, error), blocks *blockFinder) {
	ended := int(o.endRead.Fd())
	for _, s := range o.all {
		if s.inputInfo == nil {
			s.inputInfo, _ = s.input.Stat()
			s.input.Close()
		}
		if s.closed {
			continue
		}
		scan := func([]byte) {}
		if blocks != nil {
			scan = blocks.scanner()
		}
		o.relays.Go(func() {
			if r, err := redactor(); err != nil {
				s.copy(io.Discard, scan, ended)
				s.closed = true
			} else if s.raw {
				s.closed = !s.copy(s.dst, scan, ended)
			} else {
				w := r.NewWriter(s.dst)
				s.closed = !s.copy(w, scan, ended)
				w.Close()
				if w.Hid() {
					o.hid.Store(true)
				}
			}
			if s.closed {
				s.source.Close()
			}
		})
	}
}

// wait returns once everything that has been written so far has been passed on.
// After it, relay may be called again.
func (o *outputs) wait() {
	_, _ = o.endWrite.Write([]byte{0})
	o.relays.Wait()
	_, _ = o.endRead.Read(make([]byte, 1))
}

// inputs identifies the files that the command writes to.
func (o *outputs) inputs() (infos []os.FileInfo) {
	for _, s := range o.all {
		infos = append(infos, s.inputInfo)
	}
	return infos
}

// copy passes the stream on until it closes, or is empty once the descriptor
// ended is readable. It reports whether the stream is still open.
func (s *stream) copy(w io.Writer, scan func([]byte), ended int) bool {
	source := int(s.source.Fd())
	buffer := make([]byte, 64<<10)
	// No pipe holds more than 1 MiB, so whatever follows that much after the
	// command's end is from a background process.
	for left := 1 << 20; left > 0; {
		var ready unix.FdSet
		ready.Set(source)
		ready.Set(ended)
		_, err := unix.Select(max(source, ended)+1, &ready, nil, nil, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err == nil && !ready.IsSet(source) {
			break
		}
		n, _ := s.source.Read(buffer)
		if n == 0 {
			return false
		}
		if _, err := w.Write(buffer[:n]); err != nil {
			return false
		}
		scan(buffer[:n])
		if ready.IsSet(ended) {
			left -= n
		}
	}
	return true
}

// handOver leaves a `gatepost redact` behind for the background processes that
// still hold a stream, so that they neither die nor print secrets.
func (o *outputs) handOver() {
	self, err := os.Executable()
	for _, s := range o.all {
		if err == nil && !s.closed {
			filter := exec.Command(self, "redact")
			if s.raw {
				filter = exec.Command("/bin/cat")
			}
			filter.Stdin, filter.Stdout = s.source, s.dst
			filter.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			_ = filter.Start()
		}
	}
}
