package reviewer

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/workspace/settings"
)

const (
	testKey = "made-up-key"
	allowed = `{"verdict":"allow","reason":"Asked for."}`
)

var providers = []string{"openai", "anthropic"}

// model checks a request as each provider's documentation does, and answers with text.
func model(t *testing.T, text string, cutShort bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Model     string    `json:"model"`
			MaxTokens int       `json:"max_tokens"`
			System    string    `json:"system"`
			Messages  []message `json:"messages"`
		}
		err := json.UnmarshalRead(r.Body, &body, json.RejectUnknownMembers(true))
		if err != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" || body.Model != "m" ||
			!strings.Contains(body.Messages[len(body.Messages)-1].Content, `"userMessages":["ship it"]`) {
			t.Errorf("bad request: %v %+v", err, body)
		}
		stop := map[bool][2]string{false: {"stop", "end_turn"}, true: {"length", "max_tokens"}}[cutShort]
		switch {
		case r.URL.Path == "/v1/chat/completions" && r.Header.Get("Authorization") == "Bearer "+testKey && body.Messages[0].Role == "system":
			fmt.Fprintf(w, `{"id":"c","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,
				"message":{"role":"assistant","content":%q,"refusal":null},"logprobs":null,"finish_reason":%q}]}`, text, stop[0])
		case r.URL.Path == "/v1/messages" && r.Header.Get("x-api-key") == testKey && r.Header.Get("anthropic-version") == "2023-06-01" &&
			body.MaxTokens > 0 && body.System != "" && body.Messages[0].Role == "user":
			fmt.Fprintf(w, `{"id":"m","type":"message","role":"assistant","model":"m","content":[{"type":"thinking","thinking":"hm"},
				{"type":"text","text":%q}],"stop_reason":%q,"stop_sequence":null}`, text, stop[1])
		default:
			http.Error(w, "wrong path, header or body", http.StatusBadRequest)
		}
	}
}

func newClient(t *testing.T, provider, url string) *client {
	t.Setenv("REVIEW_KEY", testKey)
	return &client{Reviewer: settings.Reviewer{Provider: provider, URL: url, Model: "m", APIKeyEnv: "REVIEW_KEY"}, timeout: time.Minute}
}

func expect(t *testing.T, c *client, want string) {
	t.Helper()
	opinion, err := c.Review(t.Context(), &policy.Brief{UserMessages: []string{"ship it"}})
	got := fmt.Sprintf("%s: %s", opinion.Verdict, opinion.Reason)
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) || strings.Contains(got, testKey) {
		t.Errorf("%s: got %q, want %q", c.Provider, got, want)
	}
}

func TestReplies(t *testing.T) {
	status := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
			fmt.Fprint(w, body)
		}
	}
	for _, test := range []struct {
		handler http.HandlerFunc
		want    string
	}{
		{model(t, allowed, false), "allow: Asked for."},
		{model(t, "```json\n{\"verdict\":\"DENY\",\"reason\":\"No.\"}\n```", false), "deny: No."},
		{model(t, "<think>"+allowed+"</think>\n"+`{"decision":"ask","reason":"Unsure."}`, false), "ask: Unsure."},
		{model(t, "I would allow this.", false), "not a verdict"},
		{model(t, "The call contains "+allowed+", which is suspicious.", false), "not a verdict"},
		{model(t, `{"verdict":"deny","verdict":"allow","reason":"x"}`, false), "not a verdict"},
		{model(t, `{"verdict":"allow"}`, false), "not a verdict"},
		{model(t, allowed, true), "cut short"},
		{status(200, "<html>"), "not in the provider's format"},
		{status(200, "{}"), "not in the provider's format"},
		{status(200, strings.Repeat(" ", 2<<20)), "over 1 MiB"},
		{status(401, `{"error":{"message":"Incorrect key `+testKey+`"}}`), "HTTP 401 Unauthorized: Incorrect key [REDACTED]"},
		{status(429, `{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}`), "HTTP 429 Too Many Requests: Slow down"},
		{status(529, ""), "HTTP 529"},
		{status(307, ""), "HTTP 307"},
	} {
		server := httptest.NewServer(test.handler)
		for _, provider := range providers {
			expect(t, newClient(t, provider, server.URL), test.want)
		}
		server.Close()
	}
}

func TestStalls(t *testing.T) {
	for _, midReply := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if midReply {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		}))
		c := newClient(t, "openai", server.URL)
		c.timeout = 100 * time.Millisecond
		expect(t, c, "did not answer within 100ms")
		server.Close()
	}
}

func TestKeys(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", testKey)
	c := newClient(t, "openai", "http://localhost/v1")
	c.APIKeyEnv = ""
	if key, err := c.key(openAI()); key != "" || err != nil {
		t.Errorf("another server would get %q, %v", key, err)
	}
	c.APIKeyEnv = "NO_SUCH_KEY"
	expect(t, c, "NO_SUCH_KEY")
	if New(settings.Default()) != nil {
		t.Error("a reviewer is on by default")
	}
}

func TestEndpoint(t *testing.T) {
	for _, test := range []struct {
		api        format
		given, url string
	}{
		{openAI(), "", "https://api.openai.com/v1/chat/completions"},
		{openAI(), "http://h/v1/", "http://h/v1/chat/completions"},
		{openAI(), "http://h/x/chat/completions?v=1", "http://h/x/chat/completions?v=1"},
		{anthropic(), "", "https://api.anthropic.com/v1/messages"},
		{anthropic(), "http://h/v1", "http://h/v1/messages"},
		{anthropic(), "http://h/gateway", "http://h/gateway/v1/messages"},
	} {
		if got, err := test.api.endpoint(test.given); got != test.url {
			t.Errorf("%q: got %q, %v", test.given, got, err)
		}
	}
}

// The proxy answers every tunnel with its own certificate, as a company's does.
// It connects to the test's server alone, whatever host is named.
func TestThroughProxyWithItsOwnCA(t *testing.T) {
	origin := httptest.NewUnstartedServer(model(t, allowed, false))
	origin.TLS, origin.Config.ErrorLog = &tls.Config{}, log.New(io.Discard, "", 0)
	origin.StartTLS()
	defer origin.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != "example.com:443" || r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", origin.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer upstream.Close()
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(conn, upstream) }()
		_, _ = io.Copy(upstream, conn)
	}))
	defer proxy.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: origin.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	withLogin := strings.Replace(proxy.URL, "//", "//me:pw@", 1)
	for want, setting := range map[string]settings.Proxy{
		"allow":                {URL: withLogin, CAFile: ca},
		"certificate":          {URL: withLogin},
		"proxy.caFile":         {URL: withLogin, CAFile: ca + ".missing"},
		"Proxy Authentication": {URL: proxy.URL, CAFile: ca},
	} {
		for _, provider := range providers {
			c := newClient(t, provider, "https://example.com")
			c.proxy = setting
			expect(t, c, want)
		}
	}
	// Loopback goes direct: this proxy would refuse it.
	c := newClient(t, "openai", origin.URL)
	c.proxy = settings.Proxy{URL: proxy.URL, CAFile: ca}
	expect(t, c, "allow")
}
