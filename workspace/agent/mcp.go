package agent

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gatepost/workspace/file"
)

// Place is an agent at work in a directory.
type Place struct {
	Dirs file.Dirs
	// Agent is the name under which its hook is installed.
	Agent string
	// Top is the workspace root or worktree, and Dir the session's directory.
	Top, Dir string
}

// Server is an MCP server as an agent is configured to start or reach it.
type Server struct {
	Name string `json:"name"`
	// Digest is a SHA-256, in hex, of every definition that the agent has under
	// this name, so it changes whichever of them wins.
	Digest string `json:"digest"`
	// Summary shows the commands or URLs, without environment or headers. It is
	// not redacted: an argument may hold a token.
	Summary string `json:"summary"`
	// Files hold the definitions. With none (a plugin's server, or one given on
	// the agent's command line), Digest covers only the agent and the name.
	Files []string `json:"files"`
	// Problems name the configuration files that could not be read.
	Problems []string `json:"problems,omitempty"`
}

// ServerNames returns the configured servers' names, longest first, which is the
// order in which to try them as prefixes of a tool's name.
func ServerNames(p Place) []string {
	var names []string
	for _, config := range p.files() {
		tables, _ := config.read(p)
		for _, table := range tables {
			names = slices.AppendSeq(names, maps.Keys(table))
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	})
	return slices.Compact(names)
}

// FindServer describes the server that a tool's name calls name. It reads the files afresh.
func FindServer(p Place, name string) Server {
	server := Server{Name: name}
	var parts, summaries []string
	for _, config := range p.files() {
		tables, err := config.read(p)
		if err != nil {
			// The agent may read what we cannot, so trust is bound to the file as it is.
			server.Problems = append(server.Problems, fmt.Sprintf("%s cannot be read: %v", config.path, err))
			parts = append(parts, config.identity())
		}
		for _, table := range tables {
			for _, key := range slices.Sorted(maps.Keys(table)) {
				def, ok := table[key].(map[string]any)
				if !ok || FoldServerName(key) != FoldServerName(name) {
					continue
				}
				parts = append(parts, identity(def, config.project))
				summaries = append(summaries, summary(def))
				server.Files = append(server.Files, config.path)
			}
		}
	}
	server.Files = slices.Compact(server.Files)
	server.Summary = strings.Join(slices.Compact(summaries), "; ")
	if len(server.Files) == 0 {
		parts = append(parts, fmt.Sprintf("undefined %q %q", p.Agent, FoldServerName(name)))
		server.Summary = "its definition is in none of the agent's configuration files, so trust covers its name only"
	}
	server.Digest = file.Digest(strings.Join(slices.Compact(parts), "\n"))
	return server
}

// MCPAgents lists the agents whose configuration is known.
func MCPAgents() []string {
	var names []string
	for _, d := range descriptors {
		if len(d.Servers) > 0 {
			names = append(names, d.Name)
		}
	}
	return names
}

// PickServer finds the server that a user means by name: that of p's agent or, with
// none given, the one definition that agents have. With anyWillDo, it settles
// for the first, or for the name alone.
func PickServer(p Place, name string, anyWillDo bool) (Server, error) {
	if p.Agent != "" && !slices.Contains(MCPAgents(), p.Agent) {
		return Server{}, fmt.Errorf("%q is not an agent; they are %s", p.Agent, strings.Join(MCPAgents(), ", "))
	} else if p.Agent != "" {
		return FindServer(p, name), nil
	}
	var found []Server
	for _, p.Agent = range MCPAgents() {
		if server := FindServer(p, name); len(server.Files) > 0 {
			found = append(found, server)
		}
	}
	found = slices.CompactFunc(found, func(a, b Server) bool { return a.Digest == b.Digest })
	switch {
	case len(found) == 1 || len(found) > 1 && anyWillDo:
		return found[0], nil
	case anyWillDo:
		return FindServer(p, name), nil
	case len(found) == 0:
		return Server{}, fmt.Errorf("no agent's configuration defines %q; for a plugin's server, name the agent with --agent", name)
	}
	return Server{}, fmt.Errorf("agents define %q differently (see `gatepost mcp`); choose one with --agent", name)
}

// FoldServerName undoes the differences that agents make when they put a server's name into a tool's.
func FoldServerName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
}

// identity is the canonical text of a definition. Every key counts, except those
// known to leave alone what runs and where it connects. A project's definition
// that names one of the project's files means something else in another project.
func identity(def map[string]any, project string) string {
	kept := map[string]any{}
	for key, value := range def {
		switch key {
		case "type", "description", "enabled", "disabled", "required", "trust", "autoApprove", "alwaysAllow",
			"timeout", "startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec",
			"tools", "includeTools", "excludeTools", "enabled_tools", "disabled_tools":
		default:
			if text := fmt.Sprint(value); text != "[]" && text != "map[]" {
				kept[key] = value
			}
		}
	}
	data, err := json.Marshal(kept, json.Deterministic(true))
	if err != nil {
		data = fmt.Appendf(nil, "%#v", kept) // TOML has values that JSON lacks
	}
	local := func(word string) bool {
		_, err := os.Lstat(filepath.Join(project, word))
		return word != "" && err == nil || strings.Contains(word, "./") || strings.Contains(word, "$")
	}
	if project != "" && slices.ContainsFunc(commandLine(def), local) {
		return fmt.Sprintf("%s in %q", data, project)
	}
	return string(data)
}

func commandLine(def map[string]any) []string {
	var words []string
	for _, value := range []any{def["command"], def["args"]} {
		switch value := value.(type) {
		case string:
			words = append(words, value)
		case []any:
			for _, word := range value {
				words = append(words, fmt.Sprint(word))
			}
		}
	}
	return words
}

func summary(def map[string]any) string {
	if words := commandLine(def); len(words) > 0 {
		return strings.Join(words, " ")
	}
	for _, key := range []string{"httpUrl", "url"} {
		if raw, ok := def[key].(string); ok {
			if u, err := url.Parse(raw); err == nil && u.Host != "" {
				return u.Scheme + "://" + u.Host + u.EscapedPath()
			}
			return "a URL made from variables"
		}
	}
	return "settings with no command or URL"
}
