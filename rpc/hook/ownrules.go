package hook

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"gatepost/policy"
	"gatepost/policy/wild"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/importer"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// heedOwnRules keeps the answer to a call from overriding the rules that the
// user gave the agent. It reads them only where the agent would let a hook do that.
func (m *message) heedOwnRules(dirs file.Dirs, calls []policy.Call) {
	switch {
	case (m.Agent == agent.Claude || m.Agent == agent.Codex) && m.event == ownPrompt:
		m.mustAsk = m.mustAsk || OwnRuleMayCover(dirs, m.Agent, m.Cwd, policy.Ask, calls)
	case m.Agent == agent.Gemini && m.Can.Ask:
		// Told to ask, Gemini prompts for a call that its policy denies.
		m.Can.Ask = !OwnRuleMayCover(dirs, m.Agent, m.Cwd, policy.Deny, calls)
	case m.Agent == agent.Copilot:
		// Copilot checks its deny rules only if no hook allows or asks.
		if mayCover(copilotDenials(m.Process), policy.Deny, calls) || OwnRuleMayCover(dirs, m.Agent, m.Cwd, policy.Deny, calls) {
			m.noAllow, m.Can.Ask = true, false
		}
		m.noAllow = m.noAllow || runtime.GOOS == "windows" // where its command line cannot be read
	case m.Agent == agent.VSCode:
		m.noAllow = OwnRuleMayCover(dirs, m.Agent, m.Cwd, policy.Ask, calls)
	}
}

// OwnRuleMayCover reports whether a rule with this action, in the settings
// files of an agent that works in cwd, may cover one of the calls. It errs
// towards true, so its answer must only leave the decision to the agent or the user.
func OwnRuleMayCover(dirs file.Dirs, agent, cwd string, action policy.Verdict, calls []policy.Call) bool {
	return slices.ContainsFunc(slices.Compact([]string{cwd, projectTop(cwd)}), func(root string) bool {
		return mayCover(importer.Restrictions(agent, dirs, root), action, calls)
	})
}

func mayCover(rules []settings.Rule, action policy.Verdict, calls []policy.Call) bool {
	for _, rule := range rules {
		if rule.Action == string(action) && slices.ContainsFunc(calls, func(call policy.Call) bool { return ruleMayCover(&rule, &call) }) {
			return true
		}
	}
	return false
}

// ruleMayCover asks only that every word of the rule occurs in the call, since
// each agent takes commands and paths apart in a way of its own.
func ruleMayCover(rule *settings.Rule, call *policy.Call) bool {
	pattern := cmp.Or(rule.Pattern, rule.PathGlob, strings.Join(rule.CommandPrefix, " "))
	group, text := call.Tool, call.Subject()
	switch call.Tool {
	case policy.Shell, policy.LeaveSandbox:
		group = "bash"
	case policy.Read, policy.List, policy.Search:
		group = "read"
	case policy.Write, policy.Edit, policy.Patch, policy.Delete:
		group = "edit"
	}
	if text == "" {
		text = string(call.Input.Arguments)
	}
	// A command, or a tool that Gatepost does not know, can name a file or an address too.
	namesIt := pattern != "" && slices.Contains([]string{"read", "edit", "webfetch"}, rule.Tool) && (group == "bash" || call.Subject() == "")
	if rule.Tool != group && !wild.Match(rule.Tool, call.Tool) && !namesIt {
		return false
	}
	if rule.Tool == "read" || rule.Tool == "edit" {
		text = call.Cwd + "/ " + text
	}
	text = strings.ToLower(strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(text))
	words := wordsOf(text)
	for _, word := range wordsOf(strings.ToLower(strings.ReplaceAll(pattern, `\`, ""))) {
		switch {
		case strings.ContainsAny(word, "{}[]~"): // may stand for other text
		case strings.ContainsAny(word, "*?") && wild.Match("*"+word+"*", text):
		case !slices.Contains(words, word):
			return false
		}
	}
	return true
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>`/:=\"'", r) })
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
