package network

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// handle returns the result of a call of contained code.
func (n *Network) handle(c *call) error {
	if c.number == unix.SYS_LISTEN {
		return n.listen(c)
	}
	address := c.address()
	if path, ok := socketPath(address); ok && c.number == unix.SYS_CONNECT {
		return n.connectUnix(c, path)
	}
	to, ok := internetAddress(address)
	if !ok {
		return errProceed
	}
	// A bind is reported only to start the name server, since musl's resolver never connects.
	in, err := n.inside()
	if err != nil || c.number == unix.SYS_BIND {
		return errProceed
	}
	return n.connect(c, in, to)
}

// internetAddress reads a struct sockaddr_in or sockaddr_in6.
func internetAddress(address []byte) (netip.AddrPort, bool) {
	if len(address) < unix.SizeofSockaddrInet4 {
		return netip.AddrPort{}, false
	}
	family, port := binary.NativeEndian.Uint16(address), binary.BigEndian.Uint16(address[2:])
	switch {
	case family == unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(address[4:])), port), true
	case family == unix.AF_INET6 && len(address) >= 8+net.IPv6len:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(address[8:])).Unmap(), port), true
	}
	return netip.AddrPort{}, false
}

func onLoopback(addr netip.Addr) bool { return addr.IsLoopback() || addr.IsUnspecified() }

// tcpState returns a state such as BPF_TCP_CLOSE, and false for a socket that is not TCP's.
func tcpState(socket int) (uint8, bool) {
	info, err := unix.GetsockoptTCPInfo(socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil {
		return 0, false
	}
	return info.State, true
}

// connect leads a TCP socket to the relay if it may reach what it wants. The caller
// waits meanwhile, also for the user, so most programs' timeouts have not begun.
func (n *Network) connect(c *call, in *inside, to netip.AddrPort) error {
	local := onLoopback(to.Addr())
	if to == nameServer() || to.Port() == 0 || local && in.ports.has(to.Port()) {
		return errProceed
	}
	socket, err := c.socket()
	if err != nil {
		return errProceed
	}
	defer unix.Close(socket)
	// Programs connect again to learn how the first try went.
	if state, isTCP := tcpState(socket); !isTCP || state != unix.BPF_TCP_CLOSE || !in.namespace.holds(socket) {
		// On these ports, programs only test their route or fall back on TCP.
		if !isTCP && !local && !slices.Contains([]uint16{53, 80, 443}, to.Port()) {
			n.permits.noteIfFailed("Contained code cannot send UDP to other machines, as it tried to. " + n.permits.wholeNetwork())
		}
		return errProceed
	}
	way, err := n.dialer.open(n.ctx, n.names.hostAt(to.Addr()), to.Port())
	if err != nil {
		return err
	}
	if !c.waits() {
		way.abandon()
		return unix.EINTR
	}
	return in.relay.lead(socket, way)
}

// listen makes a TCP socket listen, and its twin outside.
func (n *Network) listen(c *call) error {
	socket, err := c.socket()
	if err != nil {
		return errProceed
	}
	defer unix.Close(socket)
	if _, isTCP := tcpState(socket); !isTCP {
		return errProceed
	}
	in, err := n.inside()
	if err != nil || !in.namespace.holds(socket) {
		return errProceed
	}
	return in.ports.listen(socket, int(int32(c.args[1])), &in.relay.sending)
}
