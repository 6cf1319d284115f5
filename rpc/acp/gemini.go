package acp

import (
	"strings"

	"gatepost/policy"
)

// Gemini CLI sends no rawInput, so its calls are read from what it shows.

// geminiCommands takes the command from the title, and the directory from a
// text such as "[in sub] (description)". Where a "]" makes that ambiguous, each
// reading is judged.
func (c *chat) geminiCommands(t *toolCall) (calls []policy.Call) {
	if !strings.HasPrefix(t.ToolCallID, "run_shell_command") || t.Title == "" {
		return nil
	}
	call := policy.Call{Tool: policy.Shell, Input: policy.Input{Command: t.Title}, Cwd: c.caller.Cwd}
	for _, block := range t.Content {
		if strings.HasPrefix(block.Content.Text, "[current working directory ") {
			return []policy.Call{call}
		}
		text, ok := strings.CutPrefix(block.Content.Text, "[in ")
		for i := 0; ok && i < len(text); i++ {
			if rest := text[i:]; rest == "]" || rest == "] [background]" || strings.HasPrefix(rest, "] (") {
				call.Cwd = c.absolute(text[:i])
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// geminiFetches finds the addresses in a title, unless Gemini has cut it short.
func geminiFetches(t *toolCall) (calls []policy.Call) {
	if strings.HasSuffix(t.Title, `..."`) {
		return nil
	}
	for word := range strings.FieldsSeq(t.Title) {
		if strings.Contains(word, "://") {
			calls = append(calls, policy.Call{Tool: policy.WebFetch, Input: policy.Input{URL: strings.Trim(word, `"`)}})
		}
	}
	return calls
}

// geminiServer names the MCP server and tool of a call, if it is one.
func geminiServer(t *toolCall) (server, name string) {
	var meta struct {
		GeminiCLI struct {
			MCP struct{ ServerName, ToolName string }
		}
	}
	_ = decode(t.Meta, &meta)
	return meta.GeminiCLI.MCP.ServerName, meta.GeminiCLI.MCP.ToolName
}
