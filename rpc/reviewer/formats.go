package reviewer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
)

// format is one provider's wire format.
type format struct {
	base, path  string
	keyVariable string
	sign        func(header http.Header, key string)
	request     func(model, question string) any
	text        func(reply []byte) (string, error)
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

var (
	errUnreadable = errors.New("its reply is not in the provider's format")
	errUnfinished = errors.New("its reply was cut short or refused")
)

// openAI is the Chat Completions format. It sends no optional parameter:
// compatible servers and reasoning models disagree about nearly all of them.
func openAI() format {
	return format{
		base: "https://api.openai.com", path: "/chat/completions", keyVariable: "OPENAI_API_KEY",
		sign: func(header http.Header, key string) {
			if key != "" {
				header.Set("Authorization", "Bearer "+key)
			}
		},
		request: func(model, question string) any {
			return map[string]any{"model": model, "messages": []message{{"system", instructions}, {"user", question}}}
		},
		text: func(body []byte) (string, error) {
			var reply struct {
				Choices []struct {
					Message message `json:"message"`
					Finish  string  `json:"finish_reason"`
				} `json:"choices"`
			}
			if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
				return "", errUnreadable
			}
			if finish := reply.Choices[0].Finish; finish == "length" || finish == "content_filter" {
				return "", errUnfinished
			}
			return reply.Choices[0].Message.Content, nil
		},
	}
}

// anthropic is the Messages format.
func anthropic() format {
	return format{
		base: "https://api.anthropic.com", path: "/messages", keyVariable: "ANTHROPIC_API_KEY",
		sign: func(header http.Header, key string) {
			header.Set("Anthropic-Version", "2023-06-01")
			if key != "" {
				header.Set("X-Api-Key", key)
			}
		},
		request: func(model, question string) any {
			return map[string]any{"model": model, "max_tokens": 1024, "system": instructions, "messages": []message{{"user", question}}}
		},
		text: func(body []byte) (text string, _ error) {
			var reply struct {
				Content []struct {
					Type string `json:"type"`
					Text string `json:"text"`
				} `json:"content"`
				Stop string `json:"stop_reason"`
			}
			if json.Unmarshal(body, &reply) != nil || reply.Content == nil {
				return "", errUnreadable
			}
			if reply.Stop == "max_tokens" || reply.Stop == "refusal" {
				return "", errUnfinished
			}
			for _, block := range reply.Content {
				if block.Type == "text" {
					text += block.Text
				}
			}
			return text, nil
		},
	}
}

// endpoint completes a configured address: a server, the base URL that the
// provider's own libraries take, or the endpoint itself.
func (f format) endpoint(configured string) (string, error) {
	u, err := url.Parse(cmp.Or(configured, f.base))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", errors.New("reviewer.url must be an http:// or https:// URL")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	switch {
	case strings.HasSuffix(u.Path, f.path):
	case u.Path == "", f.path == "/messages" && !strings.HasSuffix(u.Path, "/v1"):
		u.Path += "/v1" + f.path
	default:
		u.Path += f.path
	}
	return u.String(), nil
}

// statusError describes a failed request. Both formats put the cause in error.message.
func statusError(status int, body []byte) error {
	var reply struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	if json.Unmarshal(body, &reply) == nil && reply.Error.Message != "" {
		text += ": " + reply.Error.Message
	}
	return errors.New(text)
}
