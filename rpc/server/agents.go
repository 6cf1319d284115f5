package server

import (
	"context"
	"slices"
	"strings"

	"gatepost/rpc/approval"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/preview"
)

func (s *server) agents(context.Context, *none) (options []wire.Option, _ error) {
	found := agent.Found(s.opts.Dirs)
	for _, name := range agent.Names() {
		option := wire.Option{ID: name, Label: agent.Title(name), Found: slices.Contains(found, name)}
		registered, err := agent.Inspect(agent.InstallOptions{Dirs: s.opts.Dirs}, name)
		switch {
		case err != nil:
			option.Detail = displayed(err.Error())
		case registered != nil && len(registered.Faults) > 0:
			option.Detail = "Connect it again. " + displayed(registered.Faults[0])
		case registered != nil:
			option.On, option.Detail = true, "Connected"
		case option.Found:
			option.Detail = "Found on this machine"
		default:
			option.Detail = "Not found on this machine"
		}
		options = append(options, option)
	}
	return options, nil
}

func (s *server) connect(_ context.Context, p *wire.Connect) (wire.Outcome, error) {
	if !slices.Contains(agent.Names(), p.Agent) {
		return wire.Outcome{}, invalidParams(`"agent" must be one of ` + strings.Join(agent.Names(), ", "))
	}
	plan, err := agent.Install(agent.InstallOptions{Dirs: s.opts.Dirs}, p.Agent)
	if err != nil {
		return wire.Outcome{}, err
	}
	var shown, names []string
	var diffs []preview.Diff
	for _, c := range plan.Changes {
		diff := c.Diff(redactKnownFormats)
		shown = append(shown, c.Path, diff.Before, diff.After)
		names = append(names, s.shortName(c.Path))
		diffs = append(diffs, diff)
	}
	title := agent.Title(p.Agent)
	if token := tokenFor(shown...); len(shown) > 0 && p.Token != token {
		question := "Connect " + title + "? This adds Gatepost's hook to " + strings.Join(names, " and ") + "."
		return wire.Outcome{Confirm: question, Token: token, Preview: approval.Previews(nil, diffs...)}, nil
	}
	if err := plan.Apply(); err != nil {
		return wire.Outcome{}, err
	}
	return wire.Outcome{Message: displayed(strings.TrimSpace(title + " is connected. " + plan.Next))}, nil
}

// refreshHooks lets an upgrade of the editor's extension upgrade the hooks
// too, and puts their program back if it was deleted.
func (s *server) refreshHooks() {
	if err := agent.RefreshProgram(s.opts.Dirs); err != nil {
		s.warn("The agents' hooks still run an older Gatepost: " + err.Error())
	}
	if err := agent.Restore(s.opts.Dirs, s.rootList()...); err != nil {
		s.warn("The program that agents' hooks run was deleted. Run `gatepost install`: " + err.Error())
	}
}
