package gate

import (
	"os"
	"slices"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/state"
)

// maxRouted is how many rewritten commands a session recognises when they come back.
const maxRouted = 32

// routes reports whether the request's command will run through `gatepost exec`.
func (p *pendingCall) routes() bool {
	commands := 0
	for i := range p.calls {
		if p.calls[i].Tool == policy.Shell {
			commands++
		}
	}
	return commands == 1 && p.caller.Can.Rewrite && !p.request.OwnPrompt && sandbox.NeedsExec(p.session.View.Settings)
}

// prepareCommands undoes the gate's own rewriting, and adds the separate call
// for a command that asks for the network or to leave the sandbox.
func (p *pendingCall) prepareCommands() {
	for i := range p.calls {
		command := &p.calls[i].Input.Command
		if len(p.session.State.Routed) > 0 && (p.request.OwnPrompt || p.routes()) && slices.Contains(p.session.State.Routed, file.DigestList(*command)) {
			if original, ok := sandbox.Original(sandbox.WithoutMentions(*command)); ok {
				*command, p.routed = original, p.request.OwnPrompt
			}
		}
	}
	if !p.routes() || p.session.View.Settings.Sandbox.Mode == "off" {
		return
	}
	extra := p.calls[slices.IndexFunc(p.calls, func(c policy.Call) bool { return c.Tool == policy.Shell })]
	p.hop = sandbox.Requested(extra.Input.Command)
	switch {
	case p.hop.NoSandbox:
		extra.Tool = policy.LeaveSandbox
	case p.hop.Network && p.session.View.Settings.Sandbox.Network != "on":
		extra.Tool = policy.UseNetwork
	default:
		p.hop = sandbox.Hop{}
		return
	}
	p.calls = append(p.calls, extra)
}

// shellSession tells the policy how a command would run.
func (p *pendingCall) shellSession(s *policy.Session, call *policy.Call) {
	if snapshot := p.session.View.Settings; sandbox.NeedsExec(snapshot) {
		s.Environment = file.DigestList(s.Environment, sandbox.EnvironmentDigest(snapshot, nil))
		s.Confined = call.Tool == policy.Shell && (p.routes() || p.routed) && sandbox.Confines(snapshot, call.Input.Command)
	}
}

// route returns the line to run in place of the request's command, if any.
func (p *pendingCall) route(o outcome) (string, error) {
	if !p.routes() {
		return "", nil
	}
	r := o.calls[slices.IndexFunc(o.calls, func(r judgedCall) bool { return r.call.Tool == policy.Shell })]
	abilities := agent.Named(p.caller.Agent)
	route := sandbox.Route{
		Command: r.call.Input.Command, Shell: r.call.Input.Shell, Ticket: sandbox.NewTicket(p.session.View, r.call.Cwd),
		Hop: p.hop, KeepDir: abilities.KeepsDirectory,
	}
	route.Ticket.Directories = r.told.Directories
	// What somebody vouched for must be the same when it starts.
	if o.Open() || o.by == control.ByReviewer || o.by == string(policy.ByGrant) {
		route.Ticket.Identity = &sandbox.Identity{
			Digest: p.session.Engine.Fingerprint(r.call, r.told, r.Decision).Digest,
			Tool:   r.call.Tool, Shell: r.call.Input.Shell, Environment: r.told.Environment, Path: os.Getenv("PATH"),
		}
	}
	line, err := sandbox.Rewrite(route)
	if err == nil {
		line = sandbox.WithMentions(line, r.call.Input.Command, abilities.FlatRules)
		_ = p.session.Update(func(s *state.Session) {
			s.Routed = newest(append(s.Routed, file.DigestList(line)), maxRouted)
		})
	}
	return line, err
}
