package hook

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

var _ = register(&codexAdapter)

var codexAdapter = adapter{
	agent:        agent.Codex,
	read:         readCodex,
	calls:        codexCalls,
	heedOwnRules: heedCodexRules,
}

func readCodex(m *message, payload object) {
	readEnvelope(m, payload)
	m.write = writeCodex
	m.Turn, m.derivedFrom = payload.text("turn_id"), payload.text("parent_tool_use_id")
	m.output = payload.raw("tool_response")
	m.Can = gate.Abilities{Rewrite: true, Context: m.takesContext(), Defer: true}
	if m.Mode == "bypassPermissions" { // its approval policy is "never"
		m.Prompting = policy.AgentBypasses
	}
	// Codex prompts for a command when the command is to leave its sandbox.
	m.leavesSandbox = m.event == ownPrompt
	// It prompts for a patch only if its sandbox or approval policy forbids the change.
	m.flagged = m.event == ownPrompt && m.tool.Name == "apply_patch"
}

// heedCodexRules also keeps the prompts of a user who has chosen to approve each change.
func heedCodexRules(m *message, dirs file.Dirs, calls []policy.Call) {
	heedAskRules(m, dirs, calls)
	if m.event == ownPrompt && !m.flagged && calls[0].Tool == policy.Shell {
		m.flagged = agent.CodexAsksForChanges(agent.Run{Dirs: dirs, Project: projectTop(m.Cwd), Arguments: state.AgentArguments(m.Process)})
	}
}

// writeCodex sends nothing that Codex does not know, which would count as a
// failure of the hook: no ask, no bare allow and no request to stop.
func writeCodex(m *message, r *reply) object {
	plain := *r
	plain.stop, plain.output = false, nil
	if m.event == beforeTool && r.verdict != policy.Deny {
		plain.verdict, plain.reason = "", ""
		if len(r.input.members) > 0 {
			plain.verdict = policy.Allow // which only rewrites
		}
	}
	out := writeClaude(m, &plain)
	if r.output != nil {
		out = out.with("decision", "block").with("reason", asText(r.output))
	}
	return out
}

func codexCalls(t tool) []policy.Call {
	// Codex glues a tool's namespace to its name.
	name := strings.TrimPrefix(strings.TrimPrefix(t.Name, "multi_agent_v1"), "collaboration")
	switch name {
	case "Bash":
		if dir, text, ok := patchCommand(t.text("command")); ok {
			calls := patch(text)
			calls[0].Cwd = t.absolute(dir)
			return calls
		}
		return t.shell(loginShell(), "")
	case "apply_patch":
		return patch(t.text("command"))
	case "view_image":
		return t.read(t.text("path"))
	case "spawn_agent":
		return named(policy.Agent, t.text("agent_type"))
	case "create_goal":
		return named(policy.Schedule, name)
	case "read_mcp_resource":
		return t.mcp(t.text("server"), readResource)
	case "get_goal", "update_goal", "update_plan", "request_user_input", "tool_search", "clocksleep", "clockcurr_time",
		"list_agent_models", "list_mcp_resources", "list_mcp_resource_templates",
		"wait_agent", "close_agent", "resume_agent", "interrupt_agent", "list_agents", "send_input", "send_message", "followup_task":
		return nil
	}
	return t.mcpOrOther("mcp__", "__")
}

// patchCommand recognises exactly "[cd DIR &&] apply_patch <<'END'", which
// Codex applies itself, with no shell.
func patchCommand(command string) (dir, text string, ok bool) {
	if len(command) > policy.MaxCommand || !strings.Contains(command, "apply_patch") {
		return "", "", false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", "", false
	}
	stmt := file.Stmts[0]
	if and, is := stmt.Cmd.(*syntax.BinaryCmd); is && and.Op == syntax.AndStmt && !stmt.Background && len(stmt.Redirs)+len(and.X.Redirs) == 0 {
		cd := plainWords(and.X)
		if len(cd) != 2 || cd[0] != "cd" {
			return "", "", false
		}
		dir, stmt = cd[1], and.Y
	}
	if words := plainWords(stmt); len(words) != 1 || words[0] != "apply_patch" || len(stmt.Redirs) != 1 {
		return "", "", false
	}
	heredoc := stmt.Redirs[0]
	if _, quoted := heredoc.Word.Parts[0].(*syntax.SglQuoted); !quoted || heredoc.Op != syntax.Hdoc || heredoc.Hdoc == nil {
		return "", "", false
	}
	text = heredoc.Hdoc.Lit()
	return dir, text, text != ""
}

// plainWords returns the words of a simple command in which a shell would
// expand nothing, and otherwise nil.
func plainWords(stmt *syntax.Stmt) (words []string) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || stmt.Negated || stmt.Background {
		return nil
	}
	for _, arg := range call.Args {
		word := arg.Lit()
		if word == "" || word[0] == '-' || strings.ContainsAny(word, `~*?[{\=`) {
			return nil
		}
		words = append(words, word)
	}
	return words
}
