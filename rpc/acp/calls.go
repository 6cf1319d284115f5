package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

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

func (in *input) leavesSandbox() bool {
	return in.RequestSandboxBypass || in.DangerouslyDisableSandbox || in.SandboxPermissions == "require_escalated"
}

// calls returns what a tool call amounts to, going by its kind. One that does
// not say enough is an unknown tool.
func (p *proxy) calls(c *chat, t *toolCall) (calls []policy.Call) {
	var in input
	if t.RawInput.Kind() == '{' && decode(t.RawInput, &in) != nil {
		return unknownCalls(t)
	}
	if server, name := mcpTool(t); server != "" {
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
		if len(calls) == 0 && c.dialect.InputInTitles {
			calls = p.titleSearches(c, t)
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
		} else if c.dialect.InputInTitles {
			calls = titleFetches(t)
		}
	}
	if len(calls) == 0 {
		return unknownCalls(t)
	}
	return calls
}

// mcpTool names the MCP server and tool of a call whose metadata tells them.
func mcpTool(t *toolCall) (server, name string) {
	var meta members
	_ = decode(t.Meta, &meta) // most calls have none
	for key, value := range meta {
		isAgents := func(d *agent.Descriptor) bool { return d.ACP.MetaKey != "" && strings.EqualFold(d.ACP.MetaKey, key) }
		var own struct {
			MCP struct{ ServerName, ToolName string }
		}
		if slices.ContainsFunc(agent.All(), isAgents) && decode(value, &own) == nil {
			return own.MCP.ServerName, own.MCP.ToolName
		}
	}
	return "", ""
}

// unknownCalls names a tool as narrowly as it can, since an answer may be remembered under that name.
func unknownCalls(t *toolCall) []policy.Call {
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
		if c.dialect.InputInTitles {
			return c.titleCommands(t)
		}
	}
	if call.Input.Command == "" {
		return nil
	}
	calls := []policy.Call{call}
	if _, isLine := in.Command.(string); isLine {
		calls = hook.InAnyShell(call)
	}
	if c.dialect.AsksToLeaveSandbox || in.leavesSandbox() {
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
