package replay

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

var _ = register(&reader{
	agent:    agent.Codex,
	order:    20,
	places:   codexPlaces,
	readLine: readCodexLine,
	marks:    []string{`_call"`, `"turn_context"`, `"session_meta"`},
})

func codexPlaces(dirs file.Dirs) []string {
	dir := agent.Folder(agent.Codex, dirs.Home)
	return []string{filepath.Join(dir, "sessions"), filepath.Join(dir, "archived_sessions")}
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

func readCodexLine(t *transcript, line []byte) ([]use, error) {
	var entry struct {
		lineHeader
		Payload codexItem `json:"payload"`
	}
	if err := decode(line, &entry); err != nil {
		return nil, err
	}
	item := &entry.Payload
	if entry.Type == "session_meta" || entry.Type == "turn_context" {
		t.cwd = cmp.Or(item.Cwd, t.cwd)
	}
	isCall := entry.Type == "response_item" && (item.Type == "function_call" || item.Type == "custom_tool_call")
	if !isCall || item.Name == "write_stdin" { // no hook sees write_stdin
		return nil, nil
	}
	u := t.newUse(entry.lineHeader, item.CallID, hook.ToolUse{Agent: agent.Codex, Name: item.Name, Input: item.Arguments})
	if err := item.spellForHook(&u); err != nil {
		return nil, err
	}
	return []use{u}, nil
}

// spellForHook gives u the name and the input with which Codex hands the item to a hook.
func (item *codexItem) spellForHook(u *use) (err error) {
	var command any
	switch item.Name {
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
		// The arguments are a string that holds JSON.
		if err := decode(item.Arguments, &text); err != nil {
			return err
		}
		if err := decode([]byte(text), &args); err != nil {
			return err
		}
		var argv []string
		if decode(args.Command, &argv) == nil {
			args.Cmd = display.ShellLine(argv)
		} else if args.Cmd == "" {
			_ = decode(args.Command, &args.Cmd) // without one, the call is unreadable
		}
		command = args.Cmd
		u.Name = "Bash"
		u.escalated = args.Permissions == "require_escalated"
		if args.Workdir != "" {
			u.workdir = filepath.Clean(file.Join(u.Cwd, args.Workdir))
		}
	default:
		u.Name = item.Namespace + item.Name
		if strings.HasPrefix(item.Namespace, "mcp__") {
			u.Name = strings.TrimSuffix(item.Namespace, "__") + "__" + item.Name
		}
		return nil
	}
	u.Input, err = json.Marshal(map[string]any{"command": command}, jsontext.AllowInvalidUTF8(true))
	return err
}
