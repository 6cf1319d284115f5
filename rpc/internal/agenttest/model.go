package agenttest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// Step is one tool call that the model makes.
type Step struct {
	Tool string
	Args map[string]any
	// Before, if set, runs when the agent asks for this step, and so after the
	// previous step has finished.
	Before func()
}

// Model is a scripted language model on loopback. It speaks the streaming
// formats of Anthropic, OpenAI (responses and chat) and Google. It answers each
// request that offers tools with the next step, and all others with text.
type Model struct {
	URL string

	mu       sync.Mutex
	steps    []Step
	requests []string
}

// NewModel starts a Model that stops when the test ends.
func NewModel(t testing.TB) *Model {
	m := &Model{}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Script replaces the steps that are left, and forgets the requests so far.
func (m *Model) Script(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps, m.requests = steps, nil
}

// Requests returns the bodies of the requests that offered tools. Request i+1
// carries the result of step i.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

// next records a request and returns the step that answers it, if one does.
func (m *Model) next(body []byte) (step *Step, id string) {
	var request struct {
		Tools []any `json:"tools"`
	}
	if json.Unmarshal(body, &request) != nil || len(request.Tools) == 0 {
		return nil, "text"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, string(body))
	if len(m.steps) > 0 {
		step, m.steps = &m.steps[0], m.steps[1:]
	}
	return step, fmt.Sprint("call_", len(m.requests))
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	var format func(step *Step, id string) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		format = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		format = responsesEvents
	case strings.HasSuffix(path, "/chat/completions"):
		format = chatEvents
		defer fmt.Fprint(w, "data: [DONE]\n\n")
	case strings.HasSuffix(path, ":streamGenerateContent"):
		format = googleEvents
	default:
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body) // a cut-off body offers no tools
	step, id := m.next(body)
	if step != nil && step.Before != nil {
		step.Before()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range format(step, id) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

type object = map[string]any

const finalText = "Done."

func encode(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func anthropicEvents(step *Step, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finalText}, "end_turn"
	if step != nil {
		block = object{"type": "tool_use", "id": id, "name": step.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(step.Args)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(step *Step, id string) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": finalText}}}
	if step != nil {
		item = object{"type": "function_call", "call_id": id, "name": step.Tool, "arguments": encode(step.Args)}
	}
	return []object{
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id}},
	}
}

func chatEvents(step *Step, id string) []object {
	delta, stop := object{"role": "assistant", "content": finalText}, "stop"
	if step != nil {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": step.Tool, "arguments": encode(step.Args)}}
		delta, stop = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	return []object{
		{"id": id, "choices": []object{{"index": 0, "delta": delta}}},
		{"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}}},
	}
}

func googleEvents(step *Step, _ string) []object {
	part := object{"text": finalText}
	if step != nil {
		part = object{"functionCall": object{"name": step.Tool, "args": step.Args}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
