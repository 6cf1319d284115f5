package gate

import (
	"slices"

	"gatepost/policy"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/state"
)

// grantServer is the kind of a session's trust in an MCP server, by its digest.
const grantServer policy.GrantKind = "mcp-server"

// server finds an MCP server in the agent's own configuration, and its standing.
func (t *trial) server(name string, grants []policy.Grant) (*agent.Server, policy.ServerTrust) {
	if t.Agent == "" {
		return nil, policy.ServerUnchecked
	}
	server := agent.FindServer(agent.Place{Dirs: t.gate.opts.Dirs, Agent: t.Agent, Top: t.view.Top, Dir: t.state.Origin}, name)
	scope, err := state.ServerStanding(t.gate.opts.Dirs, t.view.Root, server)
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
	for _, r := range j.rulings {
		if r.session.Server == policy.ServerUntrusted {
			return r.server
		}
	}
	return nil
}

// serverChoices are the lasting answers about an untrusted server: the yeses, and Never.
func (t *trial) serverChoices(server *agent.Server) (yeses []wire.Choice, never wire.Choice) {
	name := display.Summary(t.clean(server.Name))
	trust := func(id, key, where string) wire.Choice {
		return wire.Choice{
			ID: id, Key: key, Allows: true, Label: "Trust " + name + " " + where,
			Covers: "Allows this call, and trusts the server " + where + " until its definition changes. Its tools still follow your mode and rules.",
		}
	}
	return []wire.Choice{
			trust(wire.AllowSession, "s", "for this session"),
			trust(wire.AllowProject, "p", "in this project"),
			trust(wire.AllowEverywhere, "A", "everywhere"),
		}, wire.Choice{
			ID: wire.Never, Label: "Never trust " + name, Key: "N", Covers: "Refuses this call, and every call to " + name + " from now on.",
			Confirm: "Refuse every call to the MCP server " + name + " from now on? `gatepost mcp revoke` undoes this.",
		}
}

func (t *trial) serverGrant(server *agent.Server) policy.Grant {
	return policy.Grant{Kind: grantServer, Value: server.Digest, Covers: "trust in the MCP server " + t.clean(server.Name) + " as it is now defined"}
}

// rememberServer stores a lasting answer about a server.
func (t *trial) rememberServer(server *agent.Server, scope state.ServerScope) error {
	if err := state.RememberServer(t.gate.opts.Dirs, t.view.Root, *server, scope); err != nil {
		return err
	}
	t.log(state.Record{Event: state.EventServerTrust, By: byUser, Subject: t.clean(server.Name), Reason: string(scope), Fingerprint: server.Digest})
	t.gate.Reloaded()
	return nil
}
