package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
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
	t.ToolCallID, t.Name, t.Title = newer.ToolCallID, cmp.Or(newer.Name, t.Name), cmp.Or(newer.Title, t.Title)
	t.Kind, t.Status = cmp.Or(newer.Kind, t.Kind), cmp.Or(newer.Status, t.Status)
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
		if changes := p.capped(c, params.Update); len(changes) > 0 {
			m.change(object{"update": with(params.Update, changes)})
		}
	case u.SessionUpdate != "tool_call" && u.SessionUpdate != "tool_call_update":
	case u.Status == "completed" || u.Status == "failed":
		c.finish(u.ToolCallID)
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
		if c.caller.Agent == agent.OpenCode && begins {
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
	c.passes = slices.DeleteFunc(c.passes, func(p *pass) bool { return p.tool == id })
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

// input holds the names under which agents give the arguments of their tools.
type input struct {
	Command                  any
	Cwd, Workdir, DirPath    string
	Path, FilePath, FileName string
	Content                  *string
	Diff, URL, Query         string
	Description              string
	// Each of these asks to leave the agent's own sandbox.
	RequestSandboxBypass, DangerouslyDisableSandbox bool
	SandboxPermissions                              string
}

// calls returns what a tool call amounts to, going by its kind. One that does
// not say enough is an unknown tool.
func (p *proxy) calls(c *chat, t *toolCall) (calls []policy.Call) {
	var in input
	if t.RawInput.Kind() == '{' && decode(t.RawInput, &in) != nil {
		return unknown(t)
	}
	if server, name := geminiServer(t); server != "" {
		return []policy.Call{{Tool: policy.MCP, Input: policy.Input{Server: server, Tool: name, Arguments: t.RawInput}}}
	}
	switch t.Kind {
	case "execute":
		calls = c.commands(t, &in)
	case "read":
		for _, path := range c.paths(t, &in) {
			if file.Enterable(path) {
				calls = append(calls, fileCalls(policy.Search, policy.Input{Path: path, Pattern: "^"})...)
			} else {
				calls = append(calls, fileCalls(policy.Read, policy.Input{Path: path})...)
			}
		}
	case "search": // whose options are not known, so it may show every line
		for _, path := range c.paths(t, &in) {
			calls = append(calls, fileCalls(policy.Search, policy.Input{Path: path, Pattern: "^"})...)
		}
		if len(calls) == 0 && c.caller.Agent == agent.Gemini {
			calls = p.geminiSearches(c, t)
		}
	case "edit":
		calls = c.edits(t, &in)
	case "delete", "move":
		for _, path := range c.paths(t, &in) {
			calls = append(calls, fileCalls(policy.Delete, policy.Input{Path: path})...)
		}
	case "fetch":
		if in.URL != "" {
			calls = []policy.Call{{Tool: policy.WebFetch, Input: policy.Input{URL: in.URL}}}
		} else if in.Query != "" {
			calls = []policy.Call{{Tool: policy.WebSearch, Input: policy.Input{Query: in.Query}}}
		} else if c.caller.Agent == agent.Gemini {
			calls = geminiFetches(t)
		}
	}
	if len(calls) == 0 {
		return unknown(t)
	}
	return calls
}

// unknown names a tool as narrowly as it can, since an answer may be remembered under that name.
func unknown(t *toolCall) []policy.Call {
	arguments := object{"title": t.Title}
	if t.RawInput != nil {
		arguments["input"] = t.RawInput
	}
	name := "acp_" + cmp.Or(t.Name, t.Title, t.ToolCallID)
	return []policy.Call{{Tool: name, Input: policy.Input{Arguments: encode(arguments)}}}
}

func (c *chat) commands(t *toolCall, in *input) []policy.Call {
	call := policy.Call{Tool: policy.Shell, Cwd: c.absolute(cmp.Or(in.Workdir, in.DirPath, in.Cwd, ".")), Purpose: in.Description}
	switch command := in.Command.(type) {
	case string:
		call.Input.Command = command
	case []any:
		var argv []string
		if decode(encode(command), &argv) == nil {
			call.Input.Command = display.ShellLine(argv)
		}
	case nil:
		if c.caller.Agent == agent.Gemini {
			return c.geminiCommands(t)
		}
	}
	if call.Input.Command == "" {
		return nil
	}
	calls := []policy.Call{call}
	// Codex asks about a command when it is to leave its sandbox.
	if c.caller.Agent == agent.Codex || in.RequestSandboxBypass || in.DangerouslyDisableSandbox || in.SandboxPermissions == "require_escalated" {
		call.Tool = policy.LeaveSandbox
		calls = append(calls, call)
	}
	return calls
}

func (c *chat) edits(t *toolCall, in *input) (calls []policy.Call) {
	var shown []string
	for _, diff := range t.Content {
		if diff.Type != "diff" || diff.Path == "" {
			continue
		}
		path := c.absolute(diff.Path)
		before, _ := c.restore(path, diff.OldText)
		after, _ := c.restore(path, diff.NewText)
		shown = append(shown, path)
		if before == "" {
			calls = append(calls, fileCalls(policy.Write, policy.Input{Path: path, Content: &after})...)
		} else {
			calls = append(calls, fileCalls(policy.Edit, policy.Input{Path: path, Edits: []policy.Replacement{{Old: before, New: after}}})...)
		}
	}
	for _, path := range c.paths(t, in) {
		if !slices.Contains(shown, path) {
			calls = append(calls, fileCalls(policy.Write, policy.Input{Path: path, Content: in.Content})...)
		}
	}
	return calls
}

// paths lists every file that a tool call names, once.
func (c *chat) paths(t *toolCall, in *input) (list []string) {
	names := []string{in.Path, in.FilePath, in.FileName, in.DirPath}
	for _, location := range t.Locations {
		names = append(names, location.Path)
	}
	for _, name := range names {
		if name != "" {
			list = append(list, c.absolute(name))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// absolute leaves ~ for the policy to expand.
func (c *chat) absolute(path string) string {
	if path == "." {
		return c.caller.Cwd
	} else if path == "~" || strings.HasPrefix(path, "~/") {
		return path
	}
	return file.Join(c.caller.Cwd, path)
}

// fileCalls covers both readings of "x/..": the peer may remove it before the system follows the link x.
func fileCalls(kind string, in policy.Input) []policy.Call {
	calls := []policy.Call{{Tool: kind, Input: in}}
	if clean := filepath.Clean(in.Path); strings.Count(clean, "..") != strings.Count(in.Path, "..") {
		in.Path = clean
		calls = append(calls, policy.Call{Tool: kind, Input: in})
	}
	return calls
}
