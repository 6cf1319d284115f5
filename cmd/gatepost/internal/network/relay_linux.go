package network

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// ownAddress is where this process listens in the sandbox. Its ports are below 1024, which contained code cannot take.
func ownAddress() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 53}) }

const (
	relayPort = 1023
	// drainTime is how long what a command sent just before its end has to leave.
	drainTime = 2 * time.Second
	// acceptPause is the wait after accepting failed, as it does without free descriptors.
	acceptPause = 50 * time.Millisecond
)

// way is the continuation of one permitted connection. One of its fields is set.
type way struct {
	// outside is a connection that is made already.
	outside net.Conn
	// dial makes it later.
	dial func() (net.Conn, error)
	// serve answers in this process. It calls sent once the client's data has been passed on.
	serve func(client net.Conn, sent func())
}

func (w way) abandon() {
	if w.outside != nil {
		w.outside.Close()
	}
}

func (w way) follow(client net.Conn, sent func()) {
	defer sent()
	if w.serve != nil {
		w.serve(client, sent)
		return
	}
	if w.dial != nil {
		var err error
		w.outside, err = w.dial()
		if err != nil {
			reset(client)
			return
		}
	}
	join(client, w.outside, sent)
}

// relay takes the connections of contained code inside the sandbox.
type relay struct {
	sending transfers

	mu sync.Mutex
	// expected holds the connections that are yet to be accepted, by their own port.
	expected map[uint16]expectation
}

type expectation struct {
	way
	sent func()
}

func startRelay(ns *namespace) (*relay, error) {
	socket, err := ns.bound(unix.SOCK_STREAM, netip.AddrPortFrom(ownAddress(), relayPort))
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if err := unix.Listen(int(socket.Fd()), unix.SOMAXCONN); err != nil {
		return nil, err
	}
	listener, err := net.FileListener(socket)
	if err != nil {
		return nil, err
	}
	r := &relay{expected: map[uint16]expectation{}}
	go acceptAll(listener, func(client net.Conn) {
		if e, ok := r.take(client.RemoteAddr().(*net.TCPAddr).AddrPort().Port()); ok {
			e.follow(client, e.sent)
		} else {
			reset(client)
		}
	})
	return r, nil
}

func (r *relay) take(port uint16) (expectation, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, ok := r.expected[port]
	delete(r.expected, port)
	return e, ok
}

// lead connects a socket of contained code to the relay, and returns what connect(2) did.
func (r *relay) lead(socket int, w way) error {
	source, target := netip.IPv4Unspecified(), ownAddress()
	if family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); family == unix.AF_INET6 {
		source, target = netip.IPv6Unspecified(), netip.AddrFrom16(target.As16())
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0)
	}
	if localAddress(socket).Port() == 0 {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 0)
		if err := unix.Bind(socket, sockaddrOf(netip.AddrPortFrom(source, 0))); err != nil {
			w.abandon()
			return err
		}
	}
	port := localAddress(socket).Port()
	r.forget(port)
	r.mu.Lock()
	r.expected[port] = expectation{w, r.sending.begin()}
	r.mu.Unlock()
	err := connect(socket, sockaddrOf(netip.AddrPortFrom(target, relayPort)))
	if err != nil && !errors.Is(err, unix.EINPROGRESS) {
		r.forget(port)
	}
	return err
}

// forget gives up a connection that will not come.
func (r *relay) forget(port uint16) {
	if e, ok := r.take(port); ok {
		e.abandon()
		e.sent()
	}
}

// connect is connect(2), carried on after a signal to this process.
func connect(socket int, to unix.Sockaddr) error {
	for {
		if err := unix.Connect(socket, to); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// acceptAll serves each connection in a goroutine, until the listener is closed.
func acceptAll(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go serve(conn)
		}
	}
}

// join copies both ways until both have ended, and calls sent when the way out has.
func join(inside, outside net.Conn, sent func()) {
	defer inside.Close()
	defer outside.Close()
	var outward sync.WaitGroup
	outward.Go(func() {
		defer sent()
		pass(outside, inside)
	})
	pass(inside, outside)
	outward.Wait()
}

// pass copies one way, and passes on how it ended: in order, or by a reset.
func pass(to, from net.Conn) {
	err := copyAll(to, from)
	if errors.Is(err, unix.EPIPE) {
		return // what the receiver said before it closed is still on its way back
	}
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
		return
	}
	reset(to)
}

// copyAll is io.Copy with a buffer that grows for a download. io.Copy itself would splice, and hold
// a pipe of 1 MiB for each idle connection; past 64 of those, Linux shrinks all the user's new pipes.
func copyAll(to io.Writer, from io.Reader) error {
	const smallest, largest = 4 << 10, 512 << 10
	buffer := make([]byte, smallest)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case n == len(buffer) && n < largest:
			buffer = make([]byte, min(4*n, largest))
		}
	}
}

func reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	conn.Close()
}

// transfers counts the connections that may still hold data from the sandbox.
type transfers struct{ open atomic.Int64 }

// begin adds one, until end is first called.
func (t *transfers) begin() (end func()) {
	t.open.Add(1)
	return sync.OnceFunc(func() { t.open.Add(-1) })
}

// wait returns once all have ended, or after drainTime.
func (t *transfers) wait() {
	for start := time.Now(); t.open.Load() > 0 && time.Since(start) < drainTime; {
		time.Sleep(200 * time.Microsecond)
	}
}
