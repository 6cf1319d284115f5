package hook

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

var _ = register(&copilotAdapter)

var copilotAdapter = adapter{
	agent:        agent.Copilot,
	read:         readCopilot,
	calls:        copilotCalls,
	spellings:    copilotSpellings,
	heedOwnRules: heedCopilotRules,
	sharesHooks:  true,
	imitates:     copilotImitates,
}

// copilotImitates knows Copilot by what it leaves out. At the hook of an agent
// with other tool names, it also takes one of Claude's, which are capitalised.
func copilotImitates(registered string, payload object) bool {
	if identifiesCall(payload) {
		return false
	}
	return registered == agent.Claude || registered == agent.Copilot || hasClaudeToolName(payload)
}

func readCopilot(m *message, payload object) {
	if payload.has("hook_event_name") {
		readCopilotAsClaude(m, payload)
		return
	}
	m.write = writeCopilot
	m.Session, m.Cwd, m.Parent = payload.text("sessionId"), payload.text("cwd"), payload.text("parentAgentId")
	m.SubAgent, m.SubAgentType = payload.text("agentId"), payload.text("agentType")
	m.tool.Name, m.tool.Input = payload.text("toolName"), payload.raw("toolArgs")
	m.prompt = payload.text("prompt")
	// Only the fields tell the events apart.
	switch {
	case payload.has("hookName"):
		m.eventName = payload.text("hookName")
		m.event = eventNamed(m.eventName)
		if m.event == ownPrompt {
			m.tool.Input, m.beforeRules = payload.raw("toolInput"), true
		}
	case payload.has("toolResult"):
		result := payload.object("toolResult")
		m.event, m.output, m.outputKind = afterTool, result.raw("textResultForLlm"), result.text("resultType")
	case payload.has("error") && payload.has("toolName"):
		m.event = toolFailed
	case payload.has("error") || payload.has("agentName"):
		m.event = ignored
	case payload.has("stopReason"):
		m.event = turnEnd
	case payload.has("toolName"):
		m.event, m.callID = beforeTool, string(payload.raw("timestamp"))
	case payload.has("prompt"):
		m.event = userPrompt
	case payload.has("source"):
		m.event = sessionStart
	case payload.has("reason"):
		m.event = sessionEnd
	}
	m.Can = gate.Abilities{Ask: true, Rewrite: true, Context: m.takesContext(), Defer: true}
}

// readCopilotAsClaude reads what Copilot sends to a hook that is registered
// for Claude or VS Code. The call gets the same id as in Copilot's own format,
// so that two registrations give one prompt.
func readCopilotAsClaude(m *message, payload object) {
	readEnvelope(m, payload)
	m.write = writeClaude
	m.Parent = payload.text("parent_agent_id")
	m.Can = gate.Abilities{Ask: true, Rewrite: true, Defer: true}
	if at, err := time.Parse(time.RFC3339, m.callID); err == nil {
		m.callID = strconv.FormatInt(at.UnixMilli(), 10)
	}
	if m.event == ownPrompt || m.event == afterTool {
		m.event = ignored
	}
	m.tool.Name = copilotName(m.tool)
}

// copilotName undoes the renaming of Copilot's tools to Claude's.
func copilotName(use ToolUse) string {
	switch use.Name {
	case "Bash":
		return cmp.Or(SystemShell(), "bash")
	case "Read":
		return "view"
	case "Write":
		return "create"
	case "Edit":
		if use.Input.Kind() == '"' && !use.arguments().has("path") {
			return "apply_patch"
		}
		return "edit"
	case "Grep", "Glob", "Skill":
		return strings.ToLower(use.Name)
	case "WebFetch":
		return "web_fetch"
	case "WebSearch":
		return "web_search"
	case "Agent", "Task":
		return "task"
	case "AskUserQuestion":
		return "ask_user"
	case "TodoWrite":
		return "update_todo"
	}
	return use.Name
}

func writeCopilot(m *message, r *reply) (out object) {
	switch m.event {
	case unknown, beforeTool:
		out = out.with("permissionDecision", string(r.verdict)).with("permissionDecisionReason", r.reason).with("modifiedArgs", r.input)
	case ownPrompt:
		out = behavior(r)
	case afterTool:
		if r.output != nil {
			out = out.with("modifiedResult", object{}.with("resultType", m.outputKind).with("textResultForLlm", r.output))
		}
	}
	return out.with("additionalContext", r.context)
}

func copilotCalls(t tool) []policy.Call {
	switch t.Name {
	case "bash", "powershell":
		calls := t.shell(shellOf(t.Name), "")
		if t.flag("requestSandboxBypass") {
			calls = append(calls, leaving(calls)...)
		}
		return calls
	case "view":
		return t.read(cmp.Or(t.text("path"), t.text("file_path")))
	case "glob":
		return each(t.texts("paths"), func(dir string) []policy.Call { return t.glob(cmp.Or(dir, t.text("path")), t.text("pattern")) })
	case "grep", "rg":
		return each(t.texts("paths"), func(dir string) []policy.Call { return t.search(cmp.Or(dir, t.text("path")), ripgrepQuery(t)) })
	case "edit":
		if !t.has("path") { // as Copilot's own prompt describes any change to a file
			return t.edit(t.text("file_path"))
		}
		return t.edit(t.text("path"), replacement(t.object, "old_str", "new_str", "replace_all"))
	case "create":
		return t.write(t.text("path"), t.content("file_text"))
	case "apply_patch":
		return patch(cmp.Or(t.text("input"), t.text("patch"), unquote(t.Input)))
	case "web_fetch":
		return fetch(t.text("url"))
	case "web_search":
		return webSearch(t.text("query"))
	case "skill":
		return named(policy.Skill, t.text("skill"))
	case "task":
		return named(policy.Agent, t.text("agent_type"))
	case "manage_schedule":
		if action := t.text("action"); action == "list" || action == "stop" {
			return nil
		}
		return named(policy.Schedule, t.Name)
	case "session_store_sql":
		return t.historyQuery()
	case "read_bash", "stop_bash", "list_bash", "read_powershell", "stop_powershell", "list_powershell",
		"read_agent", "write_agent", "list_agents", "sql", "update_todo", "ask_user", "report_intent",
		"exit_plan_mode", "task_complete", "fetch_copilot_cli_documentation":
		return nil
	}
	if server, name, ok := strings.Cut(t.Name, "/"); ok { // in Copilot's own prompt
		return t.mcp(server, name)
	}
	const builtIn = "github-mcp-server"
	if name, ok := strings.CutPrefix(t.Name, builtIn+"-"); ok {
		return t.mcp(builtIn, name)
	}
	return t.mcpOrOther("", "-")
}

// copilotSpellings adds the pieces of a search path that names nothing, since
// Copilot then splits it at its spaces.
func copilotSpellings(t tool, path string) []string {
	missing := func(path string) bool {
		_, err := os.Lstat(t.absolute(path))
		return err != nil
	}
	pieces := strings.Fields(path)
	if len(pieces) < 2 || !slices.Contains([]string{"grep", "rg", "glob"}, t.Name) || !missing(path) {
		return []string{path}
	}
	return append([]string{path}, slices.DeleteFunc(pieces, missing)...)
}

// historyQuery is a query of the database that holds all of the agent's sessions.
func (t tool) historyQuery() []policy.Call {
	calls := one(policy.History, policy.Input{})
	calls[0].Purpose = t.text("query")
	return calls
}

// heedCopilotRules leaves a call to Copilot's deny rules, which it checks only if no hook allows or asks.
func heedCopilotRules(m *message, dirs file.Dirs, calls []policy.Call) {
	if mayCover(copilotDenials(m.Process), policy.Deny, calls) || OwnRuleMayCover(dirs, m.Agent, m.Cwd, policy.Deny, calls) {
		m.noAllow, m.Can.Ask = true, false
	}
	if runtime.GOOS == "windows" && state.AgentArguments(m.Process) == nil { // a launcher may hide its command line
		m.noAllow = true
	}
}

// copilotDenials reads --deny-tool and --deny-url from the command line of the Copilot behind a hook.
func copilotDenials(caller state.Process) (rules []settings.Rule) {
	option := ""
	for _, arg := range state.AgentArguments(caller) {
		if strings.HasPrefix(arg, "-") {
			option, arg, _ = strings.Cut(arg, "=")
		}
		if option != "--deny-tool" && option != "--deny-url" {
			continue
		}
		for _, item := range splitOutsideBrackets(arg) {
			if option == "--deny-url" {
				item = "url(" + item + ")"
			}
			rules = append(rules, copilotRules(item)...)
		}
	}
	return rules
}

// splitOutsideBrackets returns the items of a list with commas, less the empty ones.
func splitOutsideBrackets(list string) []string {
	depth := 0
	var items []string
	var item strings.Builder
	for _, r := range list + "," {
		switch {
		case r == ',' && depth <= 0:
			items = append(items, strings.TrimSpace(item.String()))
			item.Reset()
			continue
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
		item.WriteRune(r)
	}
	return slices.DeleteFunc(append(items, item.String()), func(item string) bool { return item == "" })
}

// copilotRules reads "kind" or "kind(argument)", where any other kind than Copilot's own is an MCP server.
func copilotRules(specifier string) []settings.Rule {
	kind, argument, _ := strings.Cut(strings.TrimSuffix(specifier, ")"), "(")
	deny := func(tool, pattern string) settings.Rule {
		return settings.Rule{Tool: tool, Action: string(policy.Deny), Pattern: pattern}
	}
	switch kind {
	case "shell":
		return []settings.Rule{deny("bash", strings.ReplaceAll(argument, ":*", "*"))}
	case "write":
		return []settings.Rule{deny("edit", argument)}
	case "read":
		return []settings.Rule{deny("read", argument)}
	case "url":
		return []settings.Rule{deny("webfetch", "*"+cmp.Or(argument, "http")+"*")}
	}
	// An MCP tool whose server Gatepost does not know keeps the name that Copilot gave it.
	return []settings.Rule{deny("mcp", kind+":"+argument), deny(kind+"*"+argument, "")}
}
