package hook

import (
	"cmp"
	"strings"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/git"
)

func (t tool) mcp(server, name string) []policy.Call {
	return one(policy.MCP, policy.Input{Server: server, Tool: name, Arguments: t.Input})
}

// mcpOrOther reads the tool's name as prefix, server, separator and tool.
// Server names may hold the separator, and agents respell their punctuation, so
// the longest configured name that fits is the server. Without one, a prefix
// still marks an MCP tool.
func (t tool) mcpOrOther(prefix, separator string) []policy.Call {
	rest, ok := strings.CutPrefix(t.Name, prefix)
	if !ok {
		return t.other()
	}
	servers := []string{t.Server}
	if t.Server == "" {
		servers = t.servers()
	}
	server, name := "", ""
	for _, candidate := range servers {
		head := candidate + separator
		if len(candidate) > len(server) && len(rest) > len(head) && agent.FoldServerName(rest[:len(head)]) == agent.FoldServerName(head) {
			server, name = candidate, rest[len(head):]
		}
	}
	if server == "" && prefix != "" {
		server, name, _ = strings.Cut(rest, separator)
	}
	server = cmp.Or(t.Server, server)
	if server == "" {
		return t.other()
	}
	return t.mcp(server, cmp.Or(t.ServerTool, name))
}

// servers lists the MCP servers in the agent's own configuration.
func (t tool) servers() []string {
	return agent.ServerNames(agent.Place{Dirs: t.dirs, Agent: t.Agent, Top: projectTop(t.Cwd), Dir: t.Cwd})
}

// projectTop returns the checkout that holds dir, or else dir.
func projectTop(dir string) string {
	if repo := git.Find(dir); repo != nil && repo.Top != "" {
		return repo.Top
	}
	return dir
}
