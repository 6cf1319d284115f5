package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gatepost/workspace/state"
)

const (
	// pruneEvery is how often twins are checked: nothing reports that a socket was closed.
	pruneEvery = 200 * time.Millisecond
	// firstEphemeralPort begins the range from which Linux picks a port for a program that names none.
	firstEphemeralPort = 32768
)

// ports gives each server in the sandbox a twin on this machine's loopback, and on no other interface.
type ports struct {
	ctx       context.Context
	namespace *namespace
	permits   *permits

	mu sync.Mutex
	// twins are by the address inside. A port that is taken outside has none.
	twins  map[netip.AddrPort][]net.Listener
	diag   int    // lists the sandbox's sockets
	unmark func() // nil until the first server listens
}

func newPorts(ctx context.Context, ns *namespace, permits *permits) *ports {
	return &ports{ctx: ctx, namespace: ns, permits: permits, twins: map[netip.AddrPort][]net.Listener{}}
}

// has reports whether contained code listens on a port.
func (p *ports) has(port uint16) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.holds(port)
}

func (p *ports) holds(port uint16) bool {
	for address := range p.twins {
		if address.Port() == port {
			return true
		}
	}
	return false
}

// listen is listen(2) for a socket of contained code. As without a sandbox, it
// fails if the port is taken on this machine, so that the program can pick another.
func (p *ports) listen(socket, backlog int, sending *transfers) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil || p.unmark == nil && p.begin() != nil {
		return errProceed
	}
	if localAddress(socket).Port() == 0 { // listening picks one
		if err := unix.Listen(socket, backlog); err != nil {
			return err
		}
	}
	address := localAddress(socket)
	if _, known := p.twins[address]; !known {
		if p.holds(address.Port()) {
			p.prune()
		}
		twins, err := listenOutside(socket, address)
		if err != nil && !p.holds(address.Port()) {
			if address.Port() < firstEphemeralPort {
				return err
			}
			// The kernel may have picked it, knowing only the sandbox's ports.
			p.permits.noteIfFailed(fmt.Sprintf("Port %d is taken on this machine, so only this command could reach its own server there.", address.Port()))
		}
		p.twins[address] = twins
		for _, twin := range twins {
			go acceptAll(twin, func(client net.Conn) { p.forward(client, twin, sending) })
		}
	}
	return unix.Listen(socket, backlog)
}

// begin readies what only a sandbox with a server needs.
func (p *ports) begin() (err error) {
	p.diag, err = p.namespace.socket(socketKind{unix.AF_NETLINK, unix.SOCK_DGRAM, unix.NETLINK_SOCK_DIAG})
	if err != nil {
		return err
	}
	// Without the mark, the session's other commands ask before they connect.
	p.unmark, _ = state.MarkServing(p.permits.View.Dirs, p.permits.session().Key)
	go func() {
		for ; p.ctx.Err() == nil; time.Sleep(pruneEvery) {
			p.mu.Lock()
			p.prune()
			p.mu.Unlock()
		}
	}()
	return nil
}

// listenOutside listens on each loopback address at which the socket accepts connections.
func listenOutside(socket int, address netip.AddrPort) (twins []net.Listener, err error) {
	ipv4Loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	addrs := []netip.Addr{address.Addr()}
	switch address.Addr() {
	case netip.IPv4Unspecified():
		addrs = []netip.Addr{ipv4Loopback}
	case netip.IPv6Unspecified():
		addrs = []netip.Addr{netip.IPv6Loopback()}
		if only, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); only == 0 {
			addrs = append(addrs, ipv4Loopback)
		}
	}
	for _, addr := range addrs {
		if !addr.IsLoopback() {
			continue
		}
		twin, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(addr, address.Port())))
		if errors.Is(err, unix.EADDRINUSE) {
			closeAll(twins)
			return nil, err
		}
		if err == nil { // the machine may have no IPv6
			twins = append(twins, twin)
		}
	}
	return twins, nil
}

// forward joins a client outside to the server at its twin's address inside.
func (p *ports) forward(client net.Conn, twin net.Listener, sending *transfers) {
	sent := sending.begin()
	defer sent()
	server, err := p.dialInside(twin.Addr().(*net.TCPAddr).AddrPort())
	if err != nil {
		reset(client)
		return
	}
	join(server, client, sent)
}

func (p *ports) dialInside(address netip.AddrPort) (net.Conn, error) {
	address = netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
	kind := socketKind{family: unix.AF_INET6, style: unix.SOCK_STREAM}
	if address.Addr().Is4() {
		kind.family = unix.AF_INET
	}
	fd, err := p.namespace.socket(kind)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), address.String())
	defer socket.Close()
	if err := connect(fd, sockaddrOf(address)); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}

// prune closes the twins of the servers that have gone.
func (p *ports) prune() {
	if len(p.twins) == 0 {
		return
	}
	live, err := state.ListeningSocketsOf(p.diag)
	if err != nil {
		return
	}
	for address, twins := range p.twins {
		if !slices.ContainsFunc(live, func(s state.ListeningSocket) bool { return s.Address == address }) {
			closeAll(twins)
			delete(p.twins, address)
		}
	}
}

func (p *ports) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, twins := range p.twins {
		closeAll(twins)
	}
	clear(p.twins)
	if p.unmark != nil {
		p.unmark()
	}
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		listener.Close()
	}
}
