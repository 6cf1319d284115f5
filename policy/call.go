package policy

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Limits on input, in bytes. Past one, a call is refused unread.
const (
	MaxMessage = 32 << 20
	MaxCommand = 1 << 20
)

// The tools that Gatepost understands. Any other name is an unknown tool.
const (
	Shell         = "shell"
	Read          = "read"
	List          = "list" // names only, never contents
	Search        = "search"
	Write         = "write"
	Edit          = "edit"
	Patch         = "patch"
	Delete        = "delete"
	WebFetch      = "webfetch"
	WebSearch     = "websearch"
	MCP           = "mcp"
	Skill         = "skill"
	Agent         = "agent"
	History       = "history"
	WorkspaceMove = "workspace_move"
	Schedule      = "schedule"        // starts a loop, a schedule or a background workflow; Name is the agent's tool
	RunTests      = "run_tests"       // has an editor run the project's tests, those in Path or else all
	Propose       = "settings_change" // an agent's proposal to change settings
	LeaveSandbox  = "leave_sandbox"   // runs Command outside a sandbox
	UseNetwork    = "sandbox_network" // runs Command in the sandbox with the network on
	Connect       = "sandbox_connect" // lets contained code reach URL, a rules.Destination; Name is who listens there
)

// Call is one tool call of an agent.
type Call struct {
	Tool    string `json:"tool"`
	Input   Input  `json:"input"`
	Cwd     string `json:"cwd,omitempty"` // absolute; empty means the first root
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
	Turn    string `json:"turn,omitempty"`
	// Purpose is what the agent claims the call is for. It is shown, never trusted.
	Purpose string `json:"purpose,omitempty"`
}

// Input holds the arguments of every known tool; each tool uses a few.
type Input struct {
	Command string `json:"command,omitempty"`
	// Shell names the shell that runs Command. Empty means a POSIX-like one.
	Shell   string        `json:"shell,omitempty"`
	Path    string        `json:"path,omitempty"`
	Pattern string        `json:"pattern,omitempty"`
	Glob    string        `json:"glob,omitempty"`
	Content *string       `json:"content,omitzero"` // nil means not given
	Edits   []Replacement `json:"edits,omitempty"`
	Patch   string        `json:"patch,omitempty"`
	URL     string        `json:"url,omitempty"`
	// Query is what a web search asks. In a search without Pattern, it is what
	// an editor looks for in its index of the project's files.
	Query   string `json:"query,omitempty"`
	Server  string `json:"server,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Name    string `json:"name,omitempty"`
	Session string `json:"session,omitempty"`
	// Arguments are an MCP tool's arguments, or the whole input of an unknown tool.
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

// Replacement is one change of an edit call.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitzero"`
}

// plainCall is Call without its JSON methods.
type plainCall Call

// looseCall is a call whose input has no known shape.
type looseCall struct {
	plainCall
	Input jsontext.Value `json:"input,omitzero"`
}

// UnmarshalJSON decodes a call; the input of an unknown tool may have any shape.
func (c *Call) UnmarshalJSON(data []byte) error {
	*c = Call{}
	err := json.Unmarshal(data, (*plainCall)(c))
	if err == nil && knownTool(c.Tool) {
		return nil
	}
	var loose looseCall
	if json.Unmarshal(data, &loose) != nil || knownTool(loose.Tool) {
		return err
	}
	*c = Call(loose.plainCall)
	c.Input = Input{Arguments: loose.Input}
	return nil
}

// MarshalJSONTo is the inverse of UnmarshalJSON.
func (c Call) MarshalJSONTo(enc *jsontext.Encoder) error {
	if knownTool(c.Tool) {
		return json.MarshalEncode(enc, plainCall(c))
	}
	return json.MarshalEncode(enc, looseCall{plainCall(c), c.Input.Arguments})
}

func knownTool(tool string) bool {
	field, _ := (&Call{Tool: tool}).subject()
	return field != ""
}

// subject returns the name and value of the input that the call is about.
// The name is empty for an unknown tool.
func (c *Call) subject() (field, value string) {
	in := &c.Input
	switch c.Tool {
	case Shell, LeaveSandbox, UseNetwork:
		return "command", in.Command
	case Read, List, Search, Write, Edit, Delete, WorkspaceMove, RunTests:
		return "path", in.Path
	case Patch:
		return "patch", in.Patch
	case WebFetch, Connect:
		return "url", in.URL
	case WebSearch:
		return "query", in.Query
	case MCP:
		if in.Server == "" {
			return "server", ""
		}
		return "server", in.Server + ":" + in.Tool
	case Skill, Agent, Schedule, Propose:
		return "name", in.Name
	case History:
		return "session", in.Session
	}
	return "", ""
}

// Subject is the text that the call is about: its command, path, URL and so
// on. It is the agent's own text, neither redacted nor escaped.
func (c *Call) Subject() string {
	_, value := c.subject()
	return value
}

// Validate reports a call that lacks what its tool needs.
func (c *Call) Validate() error {
	switch c.Tool {
	case "":
		return errors.New(`the call has no "tool"`)
	case List, Search, Skill, Agent, Schedule, Propose, History, RunTests:
		return nil
	}
	if field, value := c.subject(); field != "" && value == "" {
		return fmt.Errorf(`a %s call needs "input.%s"`, c.Tool, field)
	}
	return nil
}
