package gate

import (
	"os"
	"slices"

	"gatepost/policy"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/state"
)

// maxRouted is how many rewritten commands a session recognises when they come back.
const maxRouted = 32

// routes reports whether the request's command will run through `gatepost exec`.
func (t *trial) routes() bool {
	commands := 0
	for i := range t.calls {
		if t.calls[i].Tool == policy.Shell {
			commands++
		}
	}
	return commands == 1 && t.Can.Rewrite && !t.req.OwnPrompt && sandbox.NeedsExec(t.view.Settings)
}

// prepareCommands undoes the gate's own rewriting, and adds the separate call
// for a command that asks for the network or to leave the sandbox.
func (t *trial) prepareCommands() {
	for i := range t.calls {
		command := &t.calls[i].Input.Command
		if len(t.state.Routed) > 0 && (t.req.OwnPrompt || t.routes()) && slices.Contains(t.state.Routed, digest(*command)) {
			if original, ok := sandbox.Original(sandbox.WithoutMentions(*command)); ok {
				*command, t.routed = original, t.req.OwnPrompt
			}
		}
	}
	if !t.routes() || t.view.Settings.Sandbox.Mode == "off" {
		return
	}
	extra := t.calls[slices.IndexFunc(t.calls, func(c policy.Call) bool { return c.Tool == policy.Shell })]
	t.hop = sandbox.Requested(extra.Input.Command)
	switch {
	case t.hop.NoSandbox:
		extra.Tool = policy.LeaveSandbox
	case t.hop.Network && t.view.Settings.Sandbox.Network != "on":
		extra.Tool = policy.UseNetwork
	default:
		t.hop = sandbox.Hop{}
		return
	}
	t.calls = append(t.calls, extra)
}

// shellSession tells the policy how a command would run.
func (t *trial) shellSession(s *policy.Session, call *policy.Call) {
	if snapshot := t.view.Settings; sandbox.NeedsExec(snapshot) {
		s.Environment = digest(s.Environment, sandbox.EnvironmentDigest(snapshot, nil))
		s.Confined = call.Tool == policy.Shell && (t.routes() || t.routed) && sandbox.Confines(snapshot, call.Input.Command)
	}
}

// route returns the line to run in place of the request's command, if any.
func (t *trial) route(o outcome) (string, error) {
	if !t.routes() {
		return "", nil
	}
	r := o.rulings[slices.IndexFunc(o.rulings, func(r ruling) bool { return r.call.Tool == policy.Shell })]
	route := sandbox.Route{
		Command: r.call.Input.Command, Shell: r.call.Input.Shell, Ticket: sandbox.NewTicket(t.view, r.call.Cwd),
		Hop: t.hop, KeepDir: t.Agent == "claude" || t.Agent == "vscode",
	}
	route.Ticket.Directories = r.session.Directories
	// What somebody vouched for must be the same when it starts.
	if open(&o.Decision) || o.by == byReviewer || o.by == string(policy.ByGrant) {
		route.Ticket.Identity = &sandbox.Identity{
			Digest: t.engine.Fingerprint(r.call, r.session, r.Decision).Digest,
			Tool:   r.call.Tool, Shell: r.call.Input.Shell, Environment: r.session.Environment, Path: os.Getenv("PATH"),
		}
	}
	line, err := sandbox.Rewrite(route)
	if err == nil {
		// Codex applies its rules only to a flat list of commands, and starts a shell for each line.
		line = sandbox.WithMentions(line, r.call.Input.Command, t.Agent == "codex")
		_ = t.update(func(s *state.Session) {
			s.Routed = append(s.Routed[max(0, len(s.Routed)-maxRouted+1):], digest(line))
		})
	}
	return line, err
}
