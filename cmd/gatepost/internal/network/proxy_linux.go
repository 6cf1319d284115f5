package network

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"

	"gatepost/workspace/display"
)

// maxHeader bounds the request that contained code sends to the proxy, without its body.
const maxHeader = 1 << 20

// serveProxy answers one request as an HTTP proxy. If fixed is set, the client
// believes that it talks to that host:port itself, and the request goes there.
func (d *dialer) serveProxy(client net.Conn, fixed string, sent func()) {
	defer client.Close()
	limited := &io.LimitedReader{R: client, N: maxHeader}
	in := bufio.NewReader(limited)
	request, err := http.ReadRequest(in)
	if err != nil {
		replyWith(client, http.StatusBadRequest, "This is no HTTP request.")
		return
	}
	limited.N = math.MaxInt64
	if fixed != "" {
		request.URL.Scheme, request.URL.Host = "http", fixed
	}
	r, err := d.route(request.URL.Hostname(), portOf(request.URL))
	switch {
	case err != nil:
	case request.Method == http.MethodConnect:
		err = d.tunnel(client, in, r, sent)
	case request.URL.Scheme == "http":
		err = d.forward(client, request, r, sent)
	default:
		err = errors.New("only CONNECT and http:// requests are passed on")
	}
	if errors.As(err, new(refusal)) {
		replyWith(client, http.StatusForbidden, "The connection is not permitted. The command's error output says why.")
	} else if err != nil {
		replyWith(client, http.StatusBadGateway, err.Error())
	}
}

func replyWith(client net.Conn, status int, text string) {
	text = "gatepost: " + display.Visible(text) + "\n"
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s",
		status, http.StatusText(status), len(text), text)
}

// tunnel answers a CONNECT. in holds what the client has sent after it.
func (d *dialer) tunnel(client net.Conn, in *bufio.Reader, r *route, sent func()) error {
	server, err := d.dial(context.Background(), r)
	if err != nil {
		return err
	}
	// Where a write fails, join finds the connection closed.
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(server, in, int64(in.Buffered()))
	join(client, server, sent)
	return nil
}

// forward passes one plain request on. The connection then ends, since the next could be for another host.
func (d *dialer) forward(client net.Conn, request *http.Request, r *route, sent func()) error {
	ctx := context.Background()
	addrs, err := d.checkedAddresses(ctx, r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	request.Header.Del("Proxy-Authorization")
	request.Header.Del("Proxy-Connection")
	request.Header.Del("Connection")
	request.Close = true
	var server net.Conn
	write := request.Write
	if r.proxy != nil {
		// The proxy goes where this says, whatever Host header the client has sent.
		request.Host = r.address()
		if r.port == 80 && net.ParseIP(r.host) == nil {
			request.Host = r.host
		}
		r.proxy.logIn(request)
		write = request.WriteProxy
		server, err = r.proxy.connect(ctx)
	} else {
		server, err = dialAny(ctx, addrs, r.port)
	}
	if err != nil {
		return err
	}
	defer server.Close()
	go func() {
		defer sent()
		_ = write(server) // the server's answer, or its silence, tells the client
	}()
	_ = copyAll(client, server)
	return nil
}
