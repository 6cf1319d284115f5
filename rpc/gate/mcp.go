package gate

import (
	"slices"

	"gatepost/policy"
	"gatepost/workspace/agent"
	"gatepost/workspace/state"
)

// grantServer is the kind of a session's trust in an MCP server, by its digest.
const grantServer policy.GrantKind = "mcp-server"

// server finds an MCP server in the agent's own configuration, and its standing.
func (p *pendingCall) server(name string, grants []policy.Grant) (*agent.Server, policy.ServerTrust) {
	if p.caller.Agent == "" {
		return nil, policy.ServerUnchecked
	}
	server := agent.FindServer(agent.Place{Dirs: p.control.Dirs, Agent: p.caller.Agent, Top: p.session.View.Top, Dir: p.session.State.Origin}, name)
	scope, err := state.ServerStanding(p.control.Dirs, p.session.View.Root, server)
	granted := slices.ContainsFunc(grants, func(g policy.Grant) bool { return g.Kind == grantServer && g.Value == server.Digest })
	switch {
	case scope == state.ServerNever:
		return &server, policy.ServerNever
	case err == nil && (granted || scope != state.ServerUnknown):
		return &server, policy.ServerTrusted
	}
	return &server, policy.ServerUntrusted
}

// untrustedServer returns the MCP server that a judgment asks to trust, if any.
func (j *judgment) untrustedServer() *agent.Server {
	for _, r := range j.calls {
		if r.told.Server == policy.ServerUntrusted {
			return r.server
		}
	}
	return nil
}
