//go:build linux || darwin

package socket

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// clientConn is a bare descriptor, which spares a hook the runtime's poller.
// Past its deadline, reads and writes fail with os.ErrDeadlineExceeded.
type clientConn struct {
	fd       int
	deadline time.Time
}

func dial(path string) (*clientConn, error) {
	fd, err := newSocket()
	if err != nil {
		return nil, err
	}
	err = withShortPath(path, func(short string) error { return unix.Connect(fd, &unix.SockaddrUnix{Name: short}) })
	switch {
	case err == nil:
		err = checkPeer(uintptr(fd))
	case errors.Is(err, unix.EAGAIN): // its queue is full
		err = os.ErrDeadlineExceeded
	case errors.Is(err, unix.ECONNREFUSED), errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTSOCK):
		err = errStale
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return &clientConn{fd: fd}, nil
}

func (c *clientConn) Close() error { return unix.Close(c.fd) }

func (c *clientConn) write(data []byte) error {
	for len(data) > 0 {
		n, err := unix.Write(c.fd, data)
		if err == nil {
			data = data[n:]
		} else if retry(err) {
			err = c.wait(unix.POLLOUT)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *clientConn) Read(p []byte) (int, error) {
	for {
		if err := c.wait(unix.POLLIN); err != nil {
			return 0, err
		}
		n, err := unix.Read(c.fd, p)
		if n > 0 {
			return n, nil
		}
		if errors.Is(err, unix.ECONNRESET) {
			return 0, io.ErrUnexpectedEOF // it closed without reading all that was sent
		}
		if !retry(err) {
			return 0, io.EOF
		}
	}
}

func (c *clientConn) wait(event int16) error {
	for {
		left := max(0, time.Until(c.deadline).Milliseconds())
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(c.fd), Events: event}}, int(left))
		if n == 0 && err == nil {
			return os.ErrDeadlineExceeded
		}
		if !retry(err) {
			return err
		}
	}
}

func retry(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }
