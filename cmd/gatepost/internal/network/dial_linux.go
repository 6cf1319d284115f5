package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gatepost/policy/rules"
)

const (
	// dialTimeout is short, since the caller of a first connection waits whatever its own timeout is.
	dialTimeout = 10 * time.Second
	// nextAddressAfter is how long one address of a host has before the next is tried beside it.
	nextAddressAfter = 250 * time.Millisecond
	// lookupBesideProxy bounds a lookup whose answer is only checked, as the upstream proxy makes its own.
	lookupBesideProxy = 2 * time.Second
)

// dialer makes the connections that contained code is permitted.
type dialer struct {
	permits  *permits
	upstream func() (*upstream, error)
	// answering holds each host:port that has taken a connection.
	answering sync.Map
}

func newDialer(permits *permits) *dialer {
	return &dialer{permits: permits, upstream: sync.OnceValues(func() (*upstream, error) { return newUpstream(permits) })}
}

// open decides about a connection while its caller waits. It also makes the first one to
// a host, so that its failure is the caller's. Later ones hold no caller up for a round trip.
func (d *dialer) open(ctx context.Context, host string, port uint16) (way, error) {
	up, err := d.upstream()
	if err != nil {
		return way{}, d.permits.refuse(fmt.Sprintf("Contained code has no network while the proxy setting is faulty: %v.", err))
	}
	if up.isAt(host, port) {
		return way{serve: func(client net.Conn, sent func()) { d.serveProxy(client, "", sent) }}, nil
	}
	r, err := d.route(host, port)
	if err != nil {
		return way{}, err
	}
	if r.to.Port != 0 && !d.permits.isRegistry(r.to) {
		r.proxy = nil // a database's client, say, which uses no proxy without a sandbox either
	}
	if r.proxy != nil && port == 80 { // proxies seldom let a tunnel lead to that port
		return way{serve: func(client net.Conn, sent func()) { d.serveProxy(client, r.address(), sent) }}, nil
	}
	if _, answers := d.answering.Load(r.address()); answers && !r.to.Local() {
		// What the command sends just before its end must still leave.
		return way{dial: func() (net.Conn, error) { return d.dial(context.WithoutCancel(ctx), r) }}, nil
	}
	conn, err := d.dial(ctx, r)
	return way{outside: conn}, err
}

// route is a permitted destination, and how it is reached.
type route struct {
	to    rules.Destination
	host  string
	port  uint16
	proxy *proxy // nil for a direct connection
}

func (r *route) address() string { return net.JoinHostPort(r.host, strconv.Itoa(int(r.port))) }

// route asks whether a port of a host may be reached.
func (d *dialer) route(host string, port uint16) (*route, error) {
	to, err := rules.NewDestination(host, port)
	if err != nil {
		return nil, d.permits.refuse("Contained code cannot connect: " + err.Error() + ".")
	}
	r := &route{to: to, host: host, port: port}
	if addr, err := netip.ParseAddr(host); err == nil && !to.Local() {
		if why := neverReached(addr); why != "" {
			d.permits.noteIfFailed("Contained code may not connect to " + host + ", " + why + ". " + d.permits.wholeNetwork())
			return nil, unix.ENETUNREACH
		}
	}
	if to.Local() && !d.permits.isRegistry(to) {
		return r, nil // checkedAddresses asks, if anything listens
	}
	if err := d.permits.host(to); err != nil {
		return nil, err
	}
	up, err := d.upstream()
	if err == nil {
		r.proxy, err = up.proxyFor(r)
	}
	return r, err
}

// neverReached says why no answer opens an address, or is empty.
func neverReached(addr netip.Addr) string {
	addr = addr.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	switch {
	case addr.IsLinkLocalUnicast(), within("fd00:ec2::/32"), within("100.100.100.200/32"):
		return "an address of the kind at which cloud machines hand out their credentials"
	case addr.IsMulticast(), within("192.0.2.0/24"), within("198.51.100.0/24"), within("203.0.113.0/24"), within("2001:db8::/32"):
		return "an address that no host has"
	}
	return ""
}

// dial connects along a route.
func (d *dialer) dial(ctx context.Context, r *route) (conn net.Conn, err error) {
	addrs, err := d.checkedAddresses(ctx, r)
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	switch {
	case err != nil:
	case r.proxy != nil:
		conn, err = r.proxy.tunnel(ctx, r.address())
	default:
		conn, err = dialAny(ctx, addrs, r.port)
	}
	if err == nil {
		d.answering.Store(r.address(), true)
		return conn, nil
	}
	d.answering.Delete(r.address())
	if !r.to.Local() && !errors.As(err, new(refusal)) {
		d.permits.noteIfFailed(fmt.Sprintf("%s is permitted, but could not be reached: %v.", r.address(), err))
	}
	return nil, err
}

// checkedAddresses looks a route's host up. A yes for a name is none for what the name's owner may
// point it at: this machine, or a cloud's credentials. Only the addresses returned may be dialled.
func (d *dialer) checkedAddresses(ctx context.Context, r *route) ([]netip.Addr, error) {
	limit := dialTimeout
	if r.proxy != nil {
		limit = lookupBesideProxy
	}
	// A registry's name is the user's own choice, and may well lead to a mirror on this machine.
	registry := d.permits.isRegistry(r.to)
	if registry && r.proxy != nil {
		return nil, nil
	}
	addrs, err := lookUp(ctx, r, limit)
	if err != nil && r.proxy == nil {
		return nil, err
	}
	if registry {
		return addrs, nil
	}
	for _, addr := range addrs {
		if why := neverReached(addr); why != "" {
			return nil, d.permits.refuse(fmt.Sprintf("Contained code may not connect to %s, which leads to %s, %s.", r.host, addr, why))
		}
	}
	if local := ownAmong(addrs); len(local) > 0 {
		r.proxy = nil // it would connect to its own machine
		return local, d.permits.localPort(r.port, local)
	}
	return addrs, nil
}

func lookUp(ctx context.Context, r *route, limit time.Duration) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(r.host); err == nil {
		return []netip.Addr{addr.Unmap()}, nil
	}
	if r.to.Local() {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", r.host)
	for i := range addrs {
		addrs[i] = addrs[i].Unmap()
	}
	return addrs, err
}

// ownAmong returns the addresses that are this machine's.
func ownAmong(addrs []netip.Addr) (own []netip.Addr) {
	interfaces := sync.OnceValues(net.InterfaceAddrs)
	for _, addr := range addrs {
		if onLoopback(addr) {
			own = append(own, addr)
			continue
		}
		assigned, _ := interfaces()
		if slices.ContainsFunc(assigned, func(a net.Addr) bool {
			network, ok := a.(*net.IPNet)
			return ok && network.IP.Equal(addr.AsSlice())
		}) {
			own = append(own, addr)
		}
	}
	return own
}

// dialAny returns the first connection that one of the addresses takes.
func dialAny(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	type attempt struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan attempt)
	returned := make(chan struct{})
	defer close(returned)
	try := func(addr netip.Addr) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		select {
		case ended <- attempt{conn, err}:
		case <-returned:
			if err == nil {
				conn.Close()
			}
		}
	}
	var failure error = unix.EHOSTUNREACH
	for running := 0; len(addrs) > 0 || running > 0; {
		var next <-chan time.Time
		if len(addrs) > 0 {
			go try(addrs[0])
			addrs, running, next = addrs[1:], running+1, time.After(nextAddressAfter)
		}
		select {
		case a := <-ended:
			if a.err == nil {
				return a.conn, nil
			}
			failure, running = a.err, running-1
		case <-next:
		}
	}
	return nil, failure
}
