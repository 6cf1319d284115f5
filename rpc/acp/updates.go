package acp

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// maxTools bounds the unfinished tool calls that a session keeps track of.
const maxTools = 1000

// toolCall is what one message says of a tool call. Any field but the id may be missing.
type toolCall struct {
	ToolCallID, Name, Title, Kind, Status string
	RawInput                              jsontext.Value
	Locations                             []location
	Content                               []content
	Meta                                  jsontext.Value `json:"_meta"`
}

type location struct {
	Path string
	Line any // only tells one read of a file from the next
}

type content struct {
	Type, Path, OldText, NewText string
	Content                      struct{ Text string }
}

// tool is a tool call as the agent's updates have described it.
type tool struct {
	toolCall
	running chan struct{} // closed once it is in progress
}

// merge lays what is newer over t.
func (t *toolCall) merge(newer *toolCall) {
	t.ToolCallID = newer.ToolCallID
	t.Name = cmp.Or(newer.Name, t.Name)
	t.Title = cmp.Or(newer.Title, t.Title)
	t.Kind = cmp.Or(newer.Kind, t.Kind)
	t.Status = cmp.Or(newer.Status, t.Status)
	if newer.RawInput.Kind() == '{' || newer.RawInput.Kind() == '"' {
		t.RawInput = newer.RawInput
	}
	if newer.Locations != nil {
		t.Locations = newer.Locations
	}
	if newer.Content != nil {
		t.Content = newer.Content
	}
	if newer.Meta != nil {
		t.Meta = newer.Meta
	}
}

// update keeps track of tool calls and modes.
func (p *proxy) update(m *message) {
	var head struct {
		SessionID string
		Update    struct{ SessionUpdate, CurrentModeID, ToolCallID, Status string }
	}
	_ = decode(m.Params, &head) // an update that is not understood tells nothing
	c := p.chat(head.SessionID)
	switch u := head.Update; {
	case c == nil:
	case u.SessionUpdate == "current_mode_update":
		c.switched(sessionModes, u.CurrentModeID)
	case u.SessionUpdate == "config_option_update":
		var params struct{ Update jsontext.Value }
		_ = decode(m.Params, &params)
		if changes := p.limitModes(c, params.Update); len(changes) > 0 {
			m.change(object{"update": withMembers(params.Update, changes)})
		}
	case u.SessionUpdate != "tool_call" && u.SessionUpdate != "tool_call_update":
	case u.Status == "completed" || u.Status == "failed":
		c.finish(u.ToolCallID)
		for _, end := range c.takeEnds(u.ToolCallID) {
			p.report(end)
		}
	default:
		var params struct{ Update toolCall }
		if decode(m.Params, &params) == nil {
			c.track(&params.Update, u.SessionUpdate == "tool_call")
			if u.SessionUpdate == "tool_call" {
				p.checkUnasked(c, &params.Update)
			}
		}
	}
}

func (c *chat) track(call *toolCall, begins bool) {
	if begins {
		c.finish(call.ToolCallID) // some models use an id again
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tools[call.ToolCallID]
	if t == nil {
		if len(c.tools) >= maxTools {
			return
		}
		t = &tool{running: make(chan struct{})}
		c.tools[call.ToolCallID] = t
		if c.dialect.InputInUpdates && begins {
			t.Name = call.Title
		}
	}
	t.merge(call)
	select {
	case <-t.running:
	default:
		if t.Status == "in_progress" {
			close(t.running)
		}
	}
}

func (c *chat) finish(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tools, id)
	c.allowed = slices.DeleteFunc(c.allowed, func(earlier *allowedCall) bool { return earlier.tool == id })
}

// known returns what the updates have said of a tool call. running is nil if they have said nothing.
func (c *chat) known(id string) (call toolCall, running <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tools[id]; t != nil {
		return t.toolCall, t.running
	}
	return call, nil
}
