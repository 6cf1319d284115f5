package server

import (
	"context"
	"os/exec"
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
		registered, fault := s.inspectHook(name)
		switch {
		case fault != "":
			option.Detail, option.Registered = fault, registered != nil
		case registered != nil:
			option.On, option.Registered, option.Detail = true, true, "Connected"
		case option.Found:
			option.Detail = "Found on this machine"
		default:
			option.Detail = "Not found on this machine"
		}
		options = append(options, option)
	}
	return options, nil
}

// inspectHook finds an agent's hook, in the user's settings or else a root's, and
// says for display what keeps it from working in this window.
func (s *server) inspectHook(name string) (registered *agent.Registration, fault string) {
	roots := s.rootList()
	for _, project := range append([]string{""}, roots...) {
		var err error
		registered, err = agent.Inspect(agent.InstallOptions{Dirs: s.opts.Dirs, Project: project}, name)
		if err != nil {
			return nil, displayed(err.Error())
		} else if registered != nil {
			break
		}
	}
	if registered == nil {
		return nil, ""
	}
	if _, err := exec.LookPath(registered.Program); err != nil {
		return registered, displayed("Connect it again. The hook runs " + registered.Program + ", which is missing.")
	}
	for _, root := range s.surveyedRoots() {
		if found := agent.Obstacles(s.opts.Dirs, s.ws.At(root).Top, name, registered); len(found) > 0 {
			return registered, displayed(found[0].Problem + " " + found[0].Fix)
		}
	}
	if len(registered.Faults) > 0 {
		return registered, "Connect it again. " + displayed(registered.Faults[0])
	}
	return registered, ""
}

func (s *server) connect(_ context.Context, p *wire.Connect) (wire.Outcome, error) {
	title := agent.Title(p.Agent)
	outcome, err := s.changeHook(p, agent.Install, "Connect "+title+"? This adds Gatepost's hook to ")
	if err != nil || outcome.Confirm != "" {
		return outcome, err
	}
	if _, fault := s.inspectHook(p.Agent); fault != "" {
		return wire.Outcome{Message: title + " has Gatepost's hook, but will not run it yet. " + fault}, nil
	}
	return wire.Outcome{Message: strings.TrimSpace(title + " is connected. " + outcome.Message)}, nil
}

func (s *server) disconnect(_ context.Context, p *wire.Connect) (wire.Outcome, error) {
	title := agent.Title(p.Agent)
	outcome, err := s.changeHook(p, agent.Uninstall, "Disconnect "+title+"? This removes Gatepost's hook from ")
	if err != nil || outcome.Confirm != "" {
		return outcome, err
	}
	if registered, _ := s.inspectHook(p.Agent); registered != nil {
		return wire.Outcome{Message: s.shortName(registered.File) + " still registers the hook. Run `gatepost uninstall --project " + p.Agent + "` in that project."}, nil
	}
	return wire.Outcome{Message: title + " is disconnected. Restart its sessions."}, nil
}

// changeHook applies a plan once the user has confirmed its diff. The question is
// completed with the names of the files. The message says what is left to do.
func (s *server) changeHook(p *wire.Connect, makePlan func(agent.InstallOptions, string) (*agent.Plan, error), question string) (wire.Outcome, error) {
	if !slices.Contains(agent.Names(), p.Agent) {
		return wire.Outcome{}, invalidParams(`"agent" must be one of ` + strings.Join(agent.Names(), ", "))
	}
	plan, err := makePlan(agent.InstallOptions{Dirs: s.opts.Dirs}, p.Agent)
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
	if token := tokenFor(shown...); len(shown) > 0 && p.Token != token {
		question += strings.Join(names, " and ") + "."
		return wire.Outcome{Confirm: question, Token: token, Preview: approval.Previews(nil, diffs...)}, nil
	}
	defer s.statusChanged()
	defer s.hooks.forget()
	return wire.Outcome{Message: displayed(plan.Next)}, plan.Apply()
}

// refreshHooks lets an upgrade of the editor's extension upgrade the hooks
// too, and puts their program back if it was deleted.
func (s *server) refreshHooks() {
	defer s.hooks.forget()
	if err := agent.RefreshProgram(s.opts.Dirs); err != nil {
		s.warn("The agents' hooks still run an older Gatepost: " + err.Error())
	}
	if err := agent.Restore(s.opts.Dirs, s.rootList()...); err != nil {
		s.warn("The program that agents' hooks run was deleted. Run `gatepost install`: " + err.Error())
	}
}
