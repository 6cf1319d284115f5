package importer

import (
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

var _ = register(&source{name: "mew", order: 70, files: mewFiles, read: readMew})

func mewFiles(dirs file.Dirs, _ string) []sourceFile {
	config := agent.FolderFromEnv("XDG_CONFIG_HOME", dirs.Home, ".config")
	return userFiles(agent.FolderFromEnv("MEW_CONFIG_DIR", config, "mew"), "config.toml")
}

// mewMatch holds a rule's conditions, all of which must hold.
type mewMatch struct {
	Prefix     string `toml:"command_prefix"`
	Program    string `toml:"command_program"`
	Subcommand string `toml:"command_subcommand"`
	PathGlob   string `toml:"path_glob"`
}

// readMew reads rules among which any deny wins, then any allow, then any ask.
func readMew(r *reader, text string) error {
	var doc struct {
		Permissions struct {
			Classifier string `toml:"classifier_provider"`
			Rules      []struct {
				Tool, Decision string
				Match          mewMatch
			}
		}
		Workspace struct{ Roots []string }
		Secrets   struct {
			Files []struct{ Paths []string }
			Words []struct{ Values, Words []string }
		}
	}
	if err := decodeTOML(text, &doc); err != nil {
		return err
	}
	for i, rule := range doc.Permissions.Rules {
		r.entry = fmt.Sprintf("rule %d", i+1)
		action := r.action(rule.Decision)
		r.firm, r.priority = action == deny, -severity(action)
		r.mewRule(strings.ToLower(rule.Tool), action, rule.Match)
	}
	r.entry = "secrets"
	for _, files := range doc.Secrets.Files {
		r.list("secrets.files", false, files.Paths...)
	}
	for _, words := range doc.Secrets.Words {
		r.list(secretWords, false, slices.Concat(words.Values, words.Words)...)
	}
	r.entry = "workspace.roots"
	if len(doc.Workspace.Roots) > 0 {
		r.drop("Gatepost's roots are the folders that you open")
	}
	r.entry = "classifier_provider"
	if doc.Permissions.Classifier != "" {
		r.drop("Gatepost's own is the reviewer setting")
	}
	return nil
}

func (r *reader) mewRule(name, action string, m mewMatch) {
	tool := name
	switch name {
	case "shell_background", "shell_monitor":
		tool = "bash/" + name
	case "glob", "grep":
		tool = "read/" + name
	case "write":
		tool = "edit/write"
	case "edit":
		tool = "edit/change"
	case "web_fetch":
		tool = "webfetch"
	}
	byProgram := m.Program != "" || m.Subcommand != ""
	byCommand := byProgram || m.Prefix != ""
	mixed := byCommand && (name != "bash" || m.PathGlob != "") || byProgram && m.Prefix != ""
	switch {
	case action == allow && (m == mewMatch{} || mixed):
		r.drop("an allow is imported only with one kind of condition")
	case m.Program != "" && m.Subcommand != "":
		r.add("bash", action, settings.Rule{Program: m.Program, Subcommand: m.Subcommand})
	case m.Prefix != "":
		r.prefix(action, m.Prefix, true)
	case m.Program != "":
		r.words(action, []string{m.Program})
	case m.Subcommand != "":
		if r.inexact(action, "a subcommand without its program") {
			r.addPattern("bash", action, "* "+m.Subcommand+" *")
		}
	case m.PathGlob != "" && action != allow:
		// Its * may span folders, as a pattern's does.
		if strings.ContainsAny(m.PathGlob, "[{") {
			r.glob(tool, action, m.PathGlob)
		} else {
			r.addPattern(tool, action, strings.NewReplacer("**/", "*", "**", "*").Replace(m.PathGlob))
		}
	case m.PathGlob != "":
		r.glob(tool, action, m.PathGlob)
	default:
		r.addPattern(tool, action, "*")
	}
}
