package rules

import (
	"fmt"
	"net"
	"net/netip"
	"path"
	"strconv"
	"strings"
)

// Localhost is the Host of every port of this machine.
const Localhost = "localhost"

const tokenPrefix = "token:"

// Destination is what one answer about contained code's network covers: a host on
// the web's two ports, another port of a host, or a Unix socket.
type Destination struct {
	Host   string // a name in lower case or an address; empty for a socket
	Port   uint16 // 0 for both 80 and 443 of a host other than Localhost
	Socket string
	// Token adds the user's token for the package registry at Host.
	Token bool
}

// NewDestination returns the Destination that covers a port of a host.
func NewDestination(host string, port uint16) (Destination, error) {
	to := Destination{Host: strings.TrimSuffix(strings.ToLower(host), "."), Port: port}
	addr, err := netip.ParseAddr(host)
	addr = addr.Unmap()
	switch {
	case addr.IsLoopback(), addr.IsUnspecified(), strings.HasSuffix(to.Host, "."+Localhost):
		to.Host = Localhost
	case err == nil:
		to.Host = addr.WithZone("").String()
	case !isHostName(to.Host):
		return Destination{}, fmt.Errorf("%.80q is not a host name", host)
	}
	if to.Local() && port == 0 {
		return Destination{}, fmt.Errorf("%s needs a port, as in localhost:5432", host)
	}
	if !to.Local() && (port == 80 || port == 443) {
		to.Port = 0
	}
	return to, nil
}

func isHostName(name string) bool {
	const maxName = 253
	hasEmptyLabel := strings.Contains("."+name+".", "..")
	return len(name) <= maxName && !hasEmptyLabel && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// ParseDestination reads what String writes: HOST, HOST:PORT, token:HOST or an absolute path.
func ParseDestination(text string) (Destination, error) {
	if strings.HasPrefix(text, "/") {
		return Destination{Socket: path.Clean(text)}, nil
	}
	rest, token := strings.CutPrefix(text, tokenPrefix)
	if strings.Trim(rest, "0123456789") == "" { // a port of a host that is called token
		rest, token = text, false
	}
	host, port := strings.Trim(rest, "[]"), uint64(0)
	if name, digits, err := net.SplitHostPort(rest); err == nil {
		host = name
		port, err = strconv.ParseUint(digits, 10, 16)
		if err != nil || port == 0 {
			return Destination{}, fmt.Errorf("%.80q is not HOST, HOST:PORT or the absolute path of a socket", text)
		}
	}
	to, err := NewDestination(host, uint16(port))
	to.Token = token && err == nil
	return to, err
}

func (d Destination) String() string {
	switch {
	case d.Socket != "":
		return d.Socket
	case d.Token:
		return tokenPrefix + d.WithoutToken().String()
	case d.Port == 0:
		return d.Host
	}
	return net.JoinHostPort(d.Host, d.PortText())
}

// PortText is Port in digits.
func (d Destination) PortText() string { return strconv.Itoa(int(d.Port)) }

// Local reports a port of this machine.
func (d Destination) Local() bool { return d.Host == Localhost }

// WithoutToken returns the registry itself.
func (d Destination) WithoutToken() Destination {
	d.Token = false
	return d
}

// URL is a host's address, as the rules for the web see it.
func (d Destination) URL() *URL {
	u := &URL{Scheme: "https", Host: d.Host, Path: "/"}
	if d.Port != 0 {
		u.Port = d.PortText()
	}
	return u
}

// NamedBy reports whether a pattern is written for d's kind: hosts, this machine's ports, sockets or tokens.
func (d Destination) NamedBy(pattern string) bool {
	switch {
	case d.Socket != "":
		return strings.HasPrefix(pattern, "/")
	case d.Token:
		return strings.HasPrefix(pattern, tokenPrefix)
	case d.Local():
		return strings.HasPrefix(pattern, Localhost+":")
	}
	return true
}
