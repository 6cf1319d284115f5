package hook

import (
	"strings"

	"gatepost/policy"
	"gatepost/rpc/gate"
)

// readOpenCode reads what Gatepost's plugin sends: the input and output of one
// of OpenCode's hooks, or one of its events, and what the plugin knows of the
// session (directory, parentID, agent).
func readOpenCode(m *message, payload object) {
	m.write = writeOpenCode
	input, output := payload.object("input"), payload.object("output")
	m.Session, m.Cwd, m.Parent = input.text("sessionID"), payload.text("directory"), payload.text("parentID")
	if agent := payload.text("agent"); m.Parent != "" {
		m.SubAgent, m.SubAgentType = m.Session, agent
	} else {
		m.Mode = agent
	}
	m.tool.Name, m.tool.Input = input.text("tool"), output.raw("args")
	m.eventName = payload.text("type")
	switch {
	case m.eventName == "permission.asked" && m.tool.Name != "":
		m.event = ownPrompt
	case m.eventName == "session.deleted":
		m.event = sessionEnd
	case m.eventName != "":
		m.event = ignored
	case output.has("parts"):
		var words []string
		for _, part := range output.objects("parts") {
			if part.text("type") == "text" && !part.flag("synthetic") {
				words = append(words, part.text("text"))
			}
		}
		if m.event, m.prompt = userPrompt, strings.Join(words, "\n"); words == nil {
			m.event = ignored
		}
	case input.has("args"):
		m.event, m.tool.Input, m.output = afterTool, input.raw("args"), output.raw("output")
	case input.has("tool"):
		m.event, m.callID = beforeTool, input.text("callID")
	}
	m.Can = gate.Abilities{Rewrite: true, Context: m.takesContext()}
}

func writeOpenCode(_ *message, r *reply) (out object) {
	if r.stop {
		out = out.with("stop", true)
	}
	return out.with("decision", string(r.verdict)).with("reason", r.reason).with("args", r.input).
		with("output", r.output).with("context", r.context).with("warning", r.warning)
}

func openCodeCalls(t tool) []policy.Call {
	switch t.Name {
	case "bash":
		return t.shell(systemShell(), t.text("workdir"))
	case "read", "lsp":
		return t.read(t.text("filePath"))
	case "glob", "list":
		return t.glob(t.text("path"), t.text("pattern"))
	case "grep":
		return t.search(t.text("path"), query{pattern: t.text("pattern"), glob: t.text("include")})
	case "edit":
		return t.edit(t.text("filePath"), replacement(t.object, "oldString", "newString", "replaceAll"))
	case "write":
		return t.write(t.text("filePath"), t.content("content"))
	case "apply_patch":
		return patch(t.text("patchText"))
	case "webfetch":
		return fetch(t.text("url"))
	case "websearch", "codesearch":
		return webSearch(t.text("query"))
	case "skill":
		return named(policy.Skill, t.text("name"))
	case "task":
		return named(policy.Agent, t.text("subagent_type"))
	case "todowrite", "todoread", "question", "plan_enter", "plan_exit", "invalid":
		return nil
	}
	return t.mcpOrOther("", "_")
}
