package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

var _ = register(&source{name: "claude", order: 10, files: claudeFiles, read: readClaude, readRestrictions: readClaude})

func claudeFiles(dirs file.Dirs, root string) []sourceFile {
	return slices.Concat(
		userFiles(agent.Folder("claude", dirs.Home), "settings.json"),
		projectFiles(root, ".claude/settings.json", ".claude/settings.local.json"),
		userFiles("/etc/claude-code", "managed-settings.json", "managed-settings.d/*.json"),
		userFiles("/Library/Application Support/ClaudeCode", "managed-settings.json", "managed-settings.d/*.json"),
	)
}

// readClaude reads Claude Code's settings: any deny wins, then any ask, then any allow.
func readClaude(r *reader, text string) error {
	var doc struct {
		Permissions struct {
			Allow, Ask, Deny             []string
			DefaultMode                  string
			AdditionalDirectories        []string
			DisableBypassPermissionsMode any
		}
		AllowManagedPermissionRulesOnly bool
		IgnorePatterns                  []string
		Sandbox                         struct{ Enabled bool }
	}
	if err := decodeJSON(text, &doc); err != nil {
		return err
	}
	r.entry = "allowManagedPermissionRulesOnly"
	if doc.AllowManagedPermissionRulesOnly {
		r.drop("only the administrator's allow rules count, so no others are imported")
		r.rules = slices.DeleteFunc(r.rules, func(earlier rule) bool { return earlier.Action == allow })
	}
	p := doc.Permissions
	for _, pattern := range doc.IgnorePatterns {
		p.Deny = append(p.Deny, "Read("+pattern+")")
	}
	for _, list := range []member[[]string]{{allow, p.Allow}, {ask, p.Ask}, {deny, p.Deny}} {
		for _, specifier := range list.value {
			r.entry, r.firm = list.key+" "+specifier, list.key != allow
			r.claudeRule(list.key, strings.TrimSpace(specifier))
		}
	}
	r.directories("additionalDirectories", p.AdditionalDirectories)
	r.mode("defaultMode", p.DefaultMode)
	r.entry = "disableBypassPermissionsMode"
	if p.DisableBypassPermissionsMode != nil {
		r.drop("Claude Code keeps enforcing it; Gatepost's own cap is the maxMode setting")
	}
	if doc.Sandbox.Enabled {
		r.sandbox("sandbox")
	}
	return nil
}

func (r *reader) claudeRule(action, specifier string) {
	name, arg, hasArg := strings.Cut(specifier, "(")
	arg, closed := strings.CutSuffix(arg, ")")
	name = strings.TrimSpace(name)
	if name == "" || hasArg && !closed && action == allow {
		r.drop("it is not of the form Tool or Tool(specifier)")
		return
	}
	arg = strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(arg)
	if arg == "" {
		arg = "*"
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		server, tool, named := strings.Cut(rest, "__")
		if !named {
			tool = "*"
		}
		if action == allow && strings.Contains(server, "*") {
			r.drop("an allow must name its server")
		} else if arg == "*" || r.inexact(action, "an MCP tool's arguments") {
			r.addPattern("mcp", action, server+":"+tool)
		}
		return
	}
	switch lower := strings.ToLower(name); {
	case action == allow && (name == lower || name == strings.ToUpper(name) && name != "LS"):
		r.drop("Claude Code has no tool of that name")
	case lower == "bash":
		r.claudeCommand(action, arg)
	case lower == "read":
		r.claudePath("read", action, arg)
		if action == deny && arg != "*" { // which also stops Claude Code's edits
			r.claudePath("edit", action, arg)
		}
	case lower == "edit":
		r.claudePath("edit", action, arg)
	case slices.Contains([]string{"write", "multiedit", "notebookedit"}, lower):
		r.claudePath("edit/"+name, action, arg)
	case slices.Contains([]string{"grep", "glob", "ls", "notebookread"}, lower):
		r.claudePath("read/"+name, action, arg)
	case lower == "webfetch":
		if domain, ok := strings.CutPrefix(arg, "domain:"); ok || arg == "*" {
			r.host(action, domain)
		} else if action == allow {
			r.drop("Claude Code matches only WebFetch(domain:NAME)")
		} else if strings.Contains(arg, "://") {
			r.addPattern("webfetch", action, arg)
		} else {
			r.host(action, arg)
		}
	case lower == "websearch":
		if arg == "*" || r.inexact(action, "a search's arguments") {
			r.addPattern("websearch", action, "*")
		}
	case lower == "skill":
		r.addPattern("skill", action, strings.TrimSuffix(strings.TrimSuffix(arg, ":*"), " *"))
	case lower == "agent" || lower == "task":
		if !strings.Contains(arg, ":") {
			r.addPattern("agent", action, arg)
		} else if r.inexact(action, "a sub-agent's parameters") {
			r.addPattern("agent", action, "*")
		}
	case lower == "powershell" && arg == "*" && action != ask:
		r.drop("Gatepost's rules hold for every shell, and Claude Code keeps enforcing this")
	case lower == "powershell":
		r.claudeCommand(action, arg)
	case action == allow:
		r.drop("Gatepost has no rules for this tool")
	case arg == "*" || r.inexact(action, "this tool's arguments"):
		r.addPattern(name, action, "*")
	}
}

func (r *reader) claudeCommand(action, arg string) {
	switch head, legacy := strings.CutSuffix(arg, ":*"); {
	case strings.HasPrefix(arg, "dangerouslyDisableSandbox:") && action != allow:
		r.addPattern("leave_sandbox", action, "*")
	case strings.HasPrefix(arg, "run_in_background:") || strings.HasPrefix(arg, "timeout:") && !legacy:
		r.drop("Gatepost does not see this parameter, and Claude Code keeps enforcing it")
	case action == allow && strings.Contains(arg, "?"):
		r.drop("its ? would become a wildcard")
	case legacy && action == allow:
		r.prefix(action, head, false)
	case legacy:
		r.command(action, head+" *")
	default:
		r.command(action, arg)
	}
}

// claudePath reads a gitignore pattern: //x is absolute, and /x starts at the settings' own folder.
func (r *reader) claudePath(tool, action, arg string) {
	strict := action != allow
	switch {
	case arg == "*":
		r.addPattern(tool, action, "*")
	case !strict && strings.Contains(tool, "/"):
		r.drop("Claude Code checks paths only in Read and Edit rules")
	case strings.HasPrefix(arg, "!"):
		r.drop("an exception is not imported, so what it excepts stays restricted")
	case strings.HasPrefix(arg, "//"):
		r.claudeAbsolute(tool, action, "/"+ignoreGlob(arg[1:], strict))
	case strings.HasPrefix(arg, "~/"):
		r.claudeAbsolute(tool, action, "~/"+ignoreGlob(arg[1:], strict))
	case strings.HasPrefix(arg, "../") && r.root != "":
		r.claudeAbsolute(tool, action, filepath.ToSlash(filepath.Join(literalGlob(r.root), ignoreGlob(arg, strict))))
	case strings.HasPrefix(arg, "/"):
		r.claudeAnchored(tool, action, arg)
	case strict && strings.Count(strings.TrimPrefix(arg, "./"), "/") == 1 && strings.HasSuffix(arg, "/**") && arg[0] != '/':
		r.glob(tool, action, ignoreGlob(strings.TrimSuffix(strings.TrimPrefix(arg, "./"), "**"), true)) // a folder of that name at any depth
	case strict:
		r.glob(tool, action, ignoreGlob(strings.TrimPrefix(arg, "./"), true))
	default:
		r.glob(tool, action, ignoreGlob(arg, false))
	}
}

// claudeAnchored reads /x. Many write that for an absolute path, so a
// restriction that makes sense only as one gets both readings.
func (r *reader) claudeAnchored(tool, action, arg string) {
	glob, anchor := ignoreGlob(arg, action != allow), r.root
	if anchor == "" {
		anchor = filepath.Dir(r.path)
		r.claudeAbsolute(tool, action, literalGlob(anchor)+"/"+glob)
	} else {
		r.glob(tool, action, glob)
	}
	first, _, _ := strings.Cut(glob, "/")
	holdsProject := doublestar.MatchUnvalidated("/"+glob, filepath.ToSlash(r.Root))
	if action != allow && exists("/"+first) && !exists(filepath.Join(anchor, first)) && !holdsProject {
		r.narrow("to Claude Code one / starts at " + anchor + "; it now covers the absolute path too")
		r.glob(tool, action, "/"+glob)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// claudeAbsolute adds a rule for an absolute glob. In Claude Code an allow
// also opens a path outside the project, which in Gatepost is a setting apart.
func (r *reader) claudeAbsolute(tool, action, glob string) {
	folder, rest := doublestar.SplitPattern(filepath.ToSlash(r.Dirs.Expand(glob)))
	switch {
	case action != allow || r.root != "" && file.Within(r.root, folder):
		r.glob(tool, action, glob)
	case folder == "/":
		r.drop("it would open the whole file system to every agent")
	case tool == "edit":
		r.glob(tool, action, glob)
		r.glob("external_directory", action, glob)
	case rest == "**" || rest == "**/*":
		r.list(readableDirectories, true, folder)
	case !strings.ContainsAny(rest, `*?[\`):
		r.glob(tool, action, glob) // which names the file, should it be a secret one
		r.list(readableDirectories, true, filepath.Join(folder, rest))
	default:
		r.drop("outside the project, Gatepost opens only a file or a whole folder for reading")
	}
}
