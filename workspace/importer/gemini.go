package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{
	name:             "gemini",
	order:            30,
	files:            geminiFiles,
	read:             readGemini,
	finish:           finishGemini,
	readRestrictions: readGemini,
	ignoreFile:       ".geminiignore",
})

const geminiAdmin = "/etc/gemini-cli"

func geminiFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("gemini", dirs.Home), "settings.json", "policies/*.toml"),
		projectFiles(root, ".gemini/settings.json", ".gemini/policies/*.toml"),
		userFiles(geminiAdmin, "policies/*.toml"),
	)
}

func readGemini(r *reader, text string) error {
	if r.hasExtension(".toml") {
		return readGeminiPolicy(r, text)
	}
	var doc struct {
		Tools struct {
			Allowed, Exclude, ConfirmationRequired, Core []string
			ApprovalMode                                 string
			Sandbox                                      any
		}
		AllowedTools, ExcludeTools, CoreTools []string
		General                               struct{ DefaultApprovalMode string }
		Context                               struct{ IncludeDirectories []string }
		MCP                                   struct{ Allowed, Excluded []string }
		MCPServers                            object[struct {
			Trust        bool
			IncludeTools *[]string
			ExcludeTools []string
		}]
	}
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	// These allows come below every policy, which is never looser than their real rank.
	r.priority = -1
	for _, list := range []member[[]string]{
		{allow, append(doc.Tools.Allowed, doc.AllowedTools...)},
		{ask, doc.Tools.ConfirmationRequired},
		{deny, append(doc.Tools.Exclude, doc.ExcludeTools...)},
	} {
		for _, specifier := range list.value {
			r.entry, r.firm = list.key+" "+specifier, list.key != allow
			r.geminiSpecifier(list.key, specifier)
		}
	}
	for _, server := range doc.MCPServers {
		r.entry, r.firm = "mcpServers."+server.key, true
		r.serverTools(server.key, server.value.IncludeTools, server.value.ExcludeTools)
		if server.value.Trust {
			r.drop("Gatepost binds trust to the server's definition, and asks at its first call")
		}
	}
	r.entry, r.firm = "mcp.excluded", true
	for _, server := range doc.MCP.Excluded {
		r.addPattern("mcp", deny, server+":*")
	}
	r.entry = "mcp.allowed"
	if len(doc.MCP.Allowed) > 0 {
		r.refuseUnlisted("mcp", "*", func() {
			for _, server := range doc.MCP.Allowed {
				r.addPattern("mcp", ask, server+":*")
			}
		})
	}
	r.entry = "tools.core"
	r.geminiCore(append(doc.Tools.Core, doc.CoreTools...))
	r.directories("includeDirectories", doc.Context.IncludeDirectories)
	r.mode("defaultApprovalMode", cmp.Or(doc.General.DefaultApprovalMode, doc.Tools.ApprovalMode))
	if doc.Tools.Sandbox != nil && doc.Tools.Sandbox != false {
		r.sandbox("tools.sandbox")
	}
	return nil
}

// geminiTool returns Gatepost's name for a built-in tool or its class; "" for any other.
func geminiTool(name string) string {
	switch strings.ToLower(name) {
	case "run_shell_command", "shelltool":
		return "bash"
	case "read_file", "readfiletool":
		return "read"
	case "read_many_files", "readmanyfilestool", "list_directory", "lstool", "glob", "globtool", "grep_search", "search_file_content", "greptool":
		return "read/" + name
	case "write_file", "writefiletool":
		return "edit/write"
	case "replace", "edittool":
		return "edit/change"
	case "web_fetch", "webfetchtool":
		return "webfetch"
	case "google_web_search", "websearchtool":
		return "websearch"
	case "activate_skill":
		return "skill"
	case "invoke_agent":
		return "agent"
	case "*":
		return "*"
	}
	return ""
}

// geminiSpecifier reads "tool" or "run_shell_command(prefix)".
func (r *reader) geminiSpecifier(action, specifier string) {
	name, arg, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(specifier), ")"), "(")
	if arg != "" && geminiTool(name) == "bash" {
		r.prefix(action, arg, false)
	} else if arg == "" || r.inexact(action, "this tool's arguments") {
		r.geminiWhole(action, name)
	}
}

// geminiWhole adds a rule for every call of a tool.
func (r *reader) geminiWhole(action, name string) {
	rest, prefixed := strings.CutPrefix(name, "mcp_")
	if tool := geminiTool(name); tool != "" {
		r.addPattern(tool, action, "*")
	} else if server, tool, ok := strings.Cut(name, "__"); ok {
		r.addPattern("mcp", action, server+":"+tool)
	} else if prefixed && r.joinedMCPName(action, rest, agent.ServerNames(agent.Place{Dirs: r.Dirs, Agent: "gemini", Top: r.Root, Dir: r.Root})) {
		return
	} else if action == allow {
		r.drop("Gatepost cannot tell which tool this is")
	} else if prefixed {
		r.narrow("no configured server fits the name, so it covers any that would")
	} else { // a tool of its own, or an MCP tool without its server
		r.addPattern(name, action, "*")
		r.addPattern("mcp", action, "*:"+name)
	}
}

// geminiCore refuses the built-in tools, and the commands, that a tools.core list leaves out.
func (r *reader) geminiCore(core []string) {
	if len(core) == 0 {
		return
	}
	whole := map[string]bool{}
	var prefixes []string
	for _, specifier := range core {
		name, arg, _ := strings.Cut(strings.TrimSuffix(specifier, ")"), "(")
		tool := geminiTool(name)
		if arg == "" {
			whole[tool] = true
		} else if tool == "bash" {
			prefixes = append(prefixes, arg)
		}
	}
	whole["edit"] = whole["edit/write"] && whole["edit/change"]
	for _, tool := range []string{"read", "edit", "webfetch", "websearch"} {
		if !whole[tool] {
			r.addPattern(tool, deny, "*")
		}
	}
	if !whole["bash"] {
		r.refuseUnlisted("bash", "*", func() {
			for _, prefix := range prefixes {
				if !strings.ContainsAny(prefix, "*?") {
					r.words(ask, strings.Fields(prefix))
				}
			}
		})
	}
}

// readGeminiPolicy reads a policy file, in which the match with the highest priority wins.
func readGeminiPolicy(r *reader, text string) error {
	var doc struct {
		Rule []struct {
			ToolName, CommandPrefix, ToolAnnotations, Subagent, Interactive any
			MCPName, ArgsPattern, CommandRegex, Decision, DenyMessage       string
			OldDenyMessage                                                  string `toml:"deny_message"`
			Priority                                                        int
			Modes                                                           []string
		}
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	for i, p := range doc.Rule {
		r.entry, r.priority = fmt.Sprintf("rule %d", i+1), p.Priority
		if strings.HasPrefix(r.path, geminiAdmin) {
			r.priority += 1000
		}
		action, from := r.action(p.Decision), len(r.rules)
		names, namesOK := texts(p.ToolName)
		prefixes, prefixesOK := texts(p.CommandPrefix)
		conditional := p.ToolAnnotations != nil || p.Subagent != nil || p.Interactive != nil && p.Interactive != true
		specific := len(prefixes) > 0 || p.CommandRegex != "" || p.ArgsPattern != "" || p.MCPName != ""
		switch {
		case !namesOK || !prefixesOK:
			r.fail("toolName and commandPrefix must be text or lists of text")
			continue
		case !r.geminiModes(action, p.Modes, specific):
			continue
		case conditional && !r.inexact(action, "its annotations, its sub-agent or a run without a user"):
			continue
		}
		if len(names) == 0 {
			names = []string{"*"}
		}
		for _, name := range names {
			switch {
			case p.MCPName != "":
				if p.ArgsPattern == "" || r.inexact(action, "an MCP tool's arguments") {
					r.addPattern("mcp", action, p.MCPName+":"+name)
				}
			case len(prefixes) > 0:
				for _, prefix := range prefixes {
					r.prefix(action, prefix, action == deny)
				}
			case p.CommandRegex != "":
				r.geminiArguments(action, "run_shell_command", `"command":"(?:`+strings.TrimPrefix(p.CommandRegex, "^")+")", strings.HasPrefix(p.CommandRegex, "^"))
			case p.ArgsPattern != "":
				r.geminiArguments(action, name, p.ArgsPattern, false)
			default:
				r.geminiWhole(action, name)
			}
		}
		r.explain(from, cmp.Or(p.DenyMessage, p.OldDenyMessage))
	}
	return nil
}

// geminiModes reports whether a rule that holds only in some approval modes is
// imported. One for whole tools is what such a mode means, and stays with it.
func (r *reader) geminiModes(action string, modes []string, specific bool) (keep bool) {
	only := func(mode string) bool {
		return !slices.ContainsFunc(modes, func(other string) bool { return !strings.EqualFold(other, mode) })
	}
	switch {
	case len(modes) == 0 || slices.Contains(modes, "default"):
		return true
	case action == allow && (only("yolo") || !specific), action != allow && only("plan"):
		r.drop("it holds only in Gemini CLI's " + strings.Join(modes, " or ") + " mode, where Gemini CLI keeps applying it")
		return false
	case action == allow:
		r.priority = -1 // it lifts no restriction of the other modes
	default:
		r.narrow("it now holds in every mode")
	}
	return true
}

// geminiArguments adds rules for a regular expression over the JSON of a tool's
// arguments. If anchored, it starts with a ^ that keeps Gemini CLI from ever matching it.
func (r *reader) geminiArguments(action, name, expr string, anchored bool) {
	tool := geminiTool(name)
	key := map[string]string{"bash": "command", "read": "file_path", "edit/write": "file_path", "edit/change": "file_path"}[tool]
	patterns, exact := spellRegexp(expr)
	var subjects []string
	for _, pattern := range patterns {
		value, keyed := strings.CutPrefix(strings.TrimPrefix(pattern, "*"), `"`+key+`":"`)
		if !keyed {
			value, exact = "*"+strings.TrimPrefix(pattern, "*"), false
		}
		value, _, closed := strings.Cut(value, `"`)
		exact = exact && !closed
		if !closed || !keyed {
			value = strings.TrimSuffix(value, "*") + "*"
		}
		// Without a key, it may be about what is written, not about where.
		if key == "" || value == "*" || !keyed && strings.HasPrefix(tool, "edit") {
			if r.inexact(action, "regular expressions over this tool's arguments") {
				r.geminiWhole(action, name)
			}
			return
		}
		subjects = append(subjects, value)
	}
	exact = exact && tool == "bash" && !anchored
	if !exact && !r.inexact(action, "regular expressions") {
		return
	}
	for _, subject := range subjects {
		switch {
		case action == allow:
			r.prefix(action, strings.TrimSuffix(subject, "*"), true)
		case tool == "bash":
			r.command(action, subject)
		default:
			r.addPattern(tool, action, subject)
		}
	}
}

// finishGemini lets the stricter of two rules with one priority win.
func finishGemini(r *reader) {
	slices.SortStableFunc(r.rules, func(a, b rule) int { return severity(a.Action) - severity(b.Action) })
}
