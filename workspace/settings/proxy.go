package settings

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"gatepost/workspace/file"
)

const maxCAFile = 2 << 20

// HTTPClient returns the client for every request that Gatepost itself sends. It
// honours the proxy setting, or without a URL there, HTTPS_PROXY and its
// relatives. A setting that cannot be honoured is an error, which never quotes
// the URL. The caller sets the deadline of a request.
func HTTPClient(p Proxy) (*http.Client, error) {
	through := http.ProxyFromEnvironment
	if p.URL != "" {
		u, err := url.Parse(p.URL)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			return nil, errors.New("proxy.url must be an http:// or https:// URL")
		}
		through = http.ProxyURL(u)
	}
	transport := &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			if direct(r.URL.Hostname(), p.NoProxy) {
				return nil, nil
			}
			return through(r)
		},
		ForceAttemptHTTP2: true,
		IdleConnTimeout:   30 * time.Second,
	}
	if p.CAFile != "" {
		roots, err := rootsWith(p.CAFile)
		if err != nil {
			return nil, fmt.Errorf("proxy.caFile: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport}, nil
}

// direct reports whether host is loopback or in a noProxy domain.
func direct(host string, noProxy []string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); host == "localhost" || err == nil && ip.IsLoopback() {
		return true
	}
	for _, entry := range noProxy {
		entry = strings.ToLower(strings.TrimSpace(entry))
		domain := strings.Trim(entry, "*.[]")
		if entry == "*" || domain != "" && (host == domain || strings.HasSuffix(host, "."+domain)) {
			return true
		}
	}
	return false
}

// rootsWith returns the system's certificates plus those in the file at path.
func rootsWith(path string) (*x509.CertPool, error) {
	text, err := file.ReadText(path, maxCAFile)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(text)) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}
