package socket

import (
	"net"
	"time"
)

// clientConn fails with os.ErrDeadlineExceeded once past its deadline.
type clientConn struct {
	net.Conn
	deadline time.Time
}

func dial(path string) (*clientConn, error) {
	conn, err := net.DialTimeout("unix", path, firstSilence)
	if err != nil {
		return nil, errStale
	}
	return &clientConn{Conn: conn}, nil
}

func (c *clientConn) write(data []byte) error {
	_ = c.SetWriteDeadline(c.deadline)
	_, err := c.Write(data)
	return err
}

func (c *clientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(c.deadline)
	return c.Conn.Read(p)
}

// checkPeer relies on the access list of the user's profile, which holds the socket.
func checkPeer(uintptr) error { return nil }

func withShortPath(path string, use func(short string) error) error { return use(path) }
