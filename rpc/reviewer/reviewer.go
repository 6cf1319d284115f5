// Package reviewer asks a language model for its opinion of a call.
package reviewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace/settings"
)

// Timeout bounds one review.
const Timeout = 10 * time.Second

const maxReply = 1 << 20

// New returns the configured reviewer, or nil if there is none. It does no
// work: a wrong setting is the error of each review.
func New(s *settings.Snapshot) policy.Reviewer {
	if s.Reviewer == nil {
		return nil
	}
	return &client{*s.Reviewer, s.Proxy, Timeout}
}

type client struct {
	settings.Reviewer
	proxy   settings.Proxy
	timeout time.Duration
}

func (c *client) Review(ctx context.Context, brief *policy.Brief) (policy.Opinion, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	api := openAI()
	if c.Provider == "anthropic" {
		api = anthropic()
	}
	key, err := c.key(api)
	if err != nil {
		return policy.Opinion{}, err
	}
	text, err := c.complete(ctx, api, key, brief)
	// Servers quote the key in their errors.
	clean := redact.New([]string{key}, nil).String
	if errors.Is(err, context.DeadlineExceeded) {
		return policy.Opinion{}, fmt.Errorf("the reviewer did not answer within %v", c.timeout)
	}
	if err != nil {
		return policy.Opinion{}, errors.New("the reviewer failed: " + clean(err.Error()))
	}
	opinion, err := parseOpinion(text)
	opinion.Reason = clean(opinion.Reason)
	return opinion, err
}

// key returns the API key. A provider's usual variable is read only for the
// provider's own address, so that its key never goes to another server unasked.
func (c *client) key(api format) (string, error) {
	name := c.APIKeyEnv
	if name == "" && c.URL == "" {
		name = api.keyVariable
	}
	key := strings.TrimSpace(os.Getenv(name))
	if name != "" && key == "" {
		return "", fmt.Errorf("the reviewer needs a key in the environment variable %s", name)
	}
	return key, nil
}

// complete sends the brief and returns the model's text.
func (c *client) complete(ctx context.Context, api format, key string, brief *policy.Brief) (string, error) {
	address, err := api.endpoint(c.URL)
	if err != nil {
		return "", err
	}
	question, err := json.Marshal(brief, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return "", err
	}
	body, err := json.Marshal(api.request(c.Model, string(question)))
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	api.sign(request.Header, key)
	reply, err := c.send(request)
	if err != nil {
		return "", err
	}
	return api.text(reply)
}

// send returns the body of a successful response.
func (c *client) send(request *http.Request) ([]byte, error) {
	web, err := settings.HTTPClient(c.proxy)
	if err != nil {
		return nil, err
	}
	defer web.CloseIdleConnections()
	// A redirect would carry the key and the user's words elsewhere.
	web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := web.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the URL
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReply:
		return nil, errors.New("its reply is over 1 MiB")
	case response.StatusCode != http.StatusOK:
		return nil, statusError(response.StatusCode, body)
	}
	return body, nil
}
