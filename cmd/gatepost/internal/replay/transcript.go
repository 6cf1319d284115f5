package replay

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// transcript is a file of JSON lines, with what its earlier lines have said.
type transcript struct {
	path, session, cwd string
}

// entry holds the fields of every agent's lines.
type entry struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	// Claude Code
	Cwd       string `json:"cwd"`
	SessionID string `json:"sessionId"`
	Message   struct {
		Content blocks `json:"content"`
	} `json:"message"`
	// Codex
	Payload codexItem `json:"payload"`
	// Gemini CLI
	ToolCalls []block `json:"toolCalls"`
}

type block struct {
	Type  string         `json:"type"`
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
	Args  jsontext.Value `json:"args"`
}

// blocks is a message's content, which may also be plain text.
type blocks []block

func (b *blocks) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return dec.SkipValue()
	}
	return json.UnmarshalDecode(dec, (*[]block)(b))
}

type codexItem struct {
	Type      string         `json:"type"`
	Cwd       string         `json:"cwd"`
	CallID    string         `json:"call_id"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Input     jsontext.Value `json:"input"`
}

func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// mayMatter spares most of a transcript, which is prose and tool output, from being decoded.
func mayMatter(line []byte) bool {
	for _, mark := range [...]string{`"tool_use"`, `_call"`, `"toolCalls"`, `"turn_context"`, `"session_meta"`} {
		if bytes.Contains(line, []byte(mark)) {
			return true
		}
	}
	return false
}

// uses returns the tool calls of one line.
func (t *transcript) uses(line []byte) (uses []use, err error) {
	if bytes.HasPrefix(line, []byte(`{"v":`)) {
		return logged(line)
	} else if !mayMatter(line) {
		return nil, nil
	}
	var e entry
	if err := decode(line, &e); err != nil {
		return nil, err
	}
	add := func(agent, id, name string, input jsontext.Value) {
		uses = append(uses, use{
			ToolUse: hook.ToolUse{Agent: agent, Name: name, Input: input, Cwd: cmp.Or(e.Cwd, t.cwd)},
			session: cmp.Or(e.SessionID, t.session), id: id, time: e.Timestamp,
		})
	}
	switch item := &e.Payload; e.Type {
	case "assistant":
		for _, b := range e.Message.Content {
			if b.Type == "tool_use" {
				add(agent.Claude, b.ID, b.Name, b.Input)
			}
		}
	case "gemini":
		if t.cwd == "" {
			t.cwd = geminiRoot(t.path)
		}
		for _, b := range e.ToolCalls {
			add(agent.Gemini, b.ID, b.Name, b.Args)
		}
	case "session_meta", "turn_context":
		t.cwd = cmp.Or(item.Cwd, t.cwd)
	case "response_item":
		if item.Type == "function_call" || item.Type == "custom_tool_call" {
			add(agent.Codex, item.CallID, item.Name, item.Arguments)
			return asCodexHook(uses, item)
		}
	}
	return uses, nil
}

// geminiRoot reads the project's path, which Gemini CLI keeps beside the folder of its chats.
func geminiRoot(path string) string {
	dir, _ := filepath.Abs(path)
	for range 3 {
		dir = filepath.Dir(dir)
		if root, err := file.ReadText(filepath.Join(dir, ".project_root"), 4096); err == nil {
			return strings.TrimSpace(root)
		}
	}
	return ""
}

// asCodexHook respells the one use of a line as Codex gives it to a hook.
func asCodexHook(uses []use, item *codexItem) ([]use, error) {
	u := &uses[0]
	var command any
	switch item.Name {
	case "write_stdin": // no hook sees it
		return nil, nil
	case "apply_patch":
		command = item.Input
	case "exec_command", "shell_command", "shell":
		var text string
		var args struct {
			Cmd         string         `json:"cmd"`
			Command     jsontext.Value `json:"command"`
			Workdir     string         `json:"workdir"`
			Permissions string         `json:"sandbox_permissions"`
		}
		if err := cmp.Or(decode(item.Arguments, &text), decode([]byte(text), &args)); err != nil {
			return nil, err
		}
		var argv []string
		if decode(args.Command, &argv) == nil {
			args.Cmd = display.ShellLine(argv)
		} else if args.Cmd == "" {
			_ = decode(args.Command, &args.Cmd) // without one, the call is unreadable
		}
		u.Name, u.escalated, command = "Bash", args.Permissions == "require_escalated", args.Cmd
		if args.Workdir != "" {
			u.workdir = filepath.Clean(file.Join(u.Cwd, args.Workdir))
		}
	default:
		u.Name = item.Namespace + item.Name
		if strings.HasPrefix(item.Namespace, "mcp__") {
			u.Name = strings.TrimSuffix(item.Namespace, "__") + "__" + item.Name
		}
		return uses, nil
	}
	var err error
	u.Input, err = json.Marshal(map[string]any{"command": command}, jsontext.AllowInvalidUTF8(true))
	return uses, err
}
