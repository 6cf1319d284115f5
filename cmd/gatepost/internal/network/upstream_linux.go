package network

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/rules"
	"gatepost/workspace/settings"
)

// upstream knows the proxies through which this machine reaches other hosts.
type upstream struct {
	permits   *permits
	transport *http.Transport
	// named are the proxies in the command's variables and the settings, which its programs may connect to themselves.
	named []rules.Destination
}

// proxy is an HTTP proxy.
type proxy struct {
	url *url.URL
	tls *tls.Config
}

func newUpstream(permits *permits) (*upstream, error) {
	setting := permits.View.Settings.Proxy
	client, err := settings.HTTPClient(setting)
	if err != nil {
		return nil, err
	}
	return &upstream{permits, client.Transport.(*http.Transport), proxiesIn(setting, os.Environ())}, nil
}

// proxiesIn lists the HTTP proxies that a setting and an environment name.
func proxiesIn(setting settings.Proxy, environ []string) (proxies []rules.Destination) {
	texts := []string{setting.URL}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if strings.EqualFold(name, "http_proxy") || strings.EqualFold(name, "https_proxy") {
			texts = append(texts, value)
		}
	}
	for _, text := range texts {
		if !strings.Contains(text, "://") {
			text = "http://" + text
		}
		if to, ok := destinationOf(text); ok {
			proxies = append(proxies, to)
		}
	}
	return proxies
}

// destinationOf returns where an http or https URL leads.
func destinationOf(text string) (rules.Destination, bool) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return rules.Destination{}, false
	}
	to, err := rules.NewDestination(u.Hostname(), portOf(u))
	return to, err == nil
}

func portOf(u *url.URL) uint16 {
	if port, err := strconv.ParseUint(u.Port(), 10, 16); err == nil {
		return uint16(port)
	}
	if u.Scheme == "https" {
		return 443
	}
	return 80
}

// isAt reports whether contained code takes a port for its proxy. This process
// then answers in the proxy's place, or one yes would open every host.
func (u *upstream) isAt(host string, port uint16) bool {
	to, err := rules.NewDestination(host, port)
	return err == nil && slices.Contains(u.named, to)
}

// proxyFor returns the proxy for a route, or nil for none.
func (u *upstream) proxyFor(r *route) (*proxy, error) {
	target := &url.URL{Scheme: "https", Host: r.address()}
	if r.port == 80 {
		target.Scheme = "http"
	}
	through, err := u.transport.Proxy(&http.Request{URL: target})
	if err != nil || through == nil {
		return nil, err
	}
	to, ok := destinationOf(through.String())
	if !ok {
		return nil, u.permits.refuse("Contained code can use an http or https proxy only, not " + through.Scheme + ". " + u.permits.wholeNetwork())
	}
	// An agent can set a command's variables, and a proxy sees all that is sent.
	if !slices.Contains(proxiesIn(u.permits.View.Settings.Proxy, u.permits.usersEnvironment()), to) {
		if err := u.permits.ask(to, ""); err != nil {
			return nil, err
		}
	}
	return &proxy{through, u.transport.TLSClientConfig}, nil
}

func (p *proxy) connect(ctx context.Context) (net.Conn, error) {
	address := net.JoinHostPort(p.url.Hostname(), strconv.Itoa(int(portOf(p.url))))
	if p.url.Scheme == "https" {
		return (&tls.Dialer{Config: p.tls}).DialContext(ctx, "tcp", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// logIn adds the login in the proxy's URL to a request.
func (p *proxy) logIn(request *http.Request) {
	if user := p.url.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
}

// tunnel returns a connection to host:port.
func (p *proxy) tunnel(ctx context.Context, address string) (net.Conn, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	p.logIn(request)
	sendErr := request.Write(conn)
	reply, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // the body is the tunnel
	err = cmp.Or(sendErr, err)
	if err == nil && reply.StatusCode/100 != 2 {
		err = fmt.Errorf("the proxy %s answered %d", p.url.Host, reply.StatusCode)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// byteByByte keeps a buffer from reading past a header, into the tunnel.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(buffer []byte) (int, error) {
	return r.Reader.Read(buffer[:min(1, len(buffer))])
}
