package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/settings"
)

// sandboxSpec returns the sandbox to run in, or nil for none.
func (c *Command) sandboxSpec(engine *policy.Engine, view *workspace.View, ticket *sandbox.Ticket) (*sandbox.Spec, error) {
	if confined, network := sandbox.Inside(); confined {
		if c.NoSandbox || c.Network && !network {
			return nil, errors.New("a sandbox cannot be loosened from inside. Make `gatepost exec --network -c 'LINE'` (or --no-sandbox) the whole command, and the user will be asked")
		}
		return nil, nil
	}
	if c.NoSandbox {
		return nil, nil
	}
	setting := view.Settings.Sandbox
	if ticket.Sandbox != nil {
		// The verdict may have relied on the sandbox as it was then.
		setting = *ticket.Sandbox
	} else if problem := brokenSettings(view.Settings); problem != nil {
		return nil, fmt.Errorf("the settings may ask for a sandbox, but cannot be read: %s", problem)
	}
	if setting.Mode == "off" {
		return nil, nil
	}
	// The directory must exist to be hidden, or a window opened later would be in reach.
	if err := os.MkdirAll(view.Dirs.State, 0o700); err != nil {
		return nil, err
	}
	spec := newSpec(engine, view, ticket.Directories, setting.Mode == "workspace-write")
	spec.Network = c.Network || setting.Network == "on"
	return spec, nil
}

func newSpec(engine *policy.Engine, view *workspace.View, directories []string, writeProject bool) *sandbox.Spec {
	// The current worktree is writable, and protected, as a root is.
	if top, inside := view.Holder(view.Top); inside && !slices.Contains(view.Roots, top) {
		wider := *view
		wider.Roots = append(slices.Clone(view.Roots), top)
		view = &wider
	}
	spec := &sandbox.Spec{Projects: slices.Concat(view.Roots, view.Settings.AdditionalDirectories, directories)}
	spec.Writable = append(sandbox.Scratch(view.Dirs, view.Roots), sandbox.Caches(view.Dirs, view.Top)...)
	readOnly, hidden := engine.Protected(view)
	spec.ReadOnly = append(slices.Clone(readOnly), view.Dirs.Config, view.Dirs.Managed)
	spec.Hidden = append(slices.Clone(hidden), view.Dirs.State)
	if self, err := os.Executable(); err == nil {
		spec.ReadOnly = append(spec.ReadOnly, self)
	}
	if writeProject {
		spec.Writable = append(spec.Writable, spec.Projects...)
		for _, project := range spec.Projects {
			spec.ReadOnly = append(spec.ReadOnly, sandbox.GitControls(project)...)
		}
	}
	return spec
}

// brokenSettings returns the fault in a file that could have switched the sandbox on.
func brokenSettings(s *settings.Snapshot) *settings.Problem {
	for _, layer := range s.Layers {
		if layer.Broken != nil && (layer.Kind == settings.User || layer.Kind == settings.Managed) && s.Sandbox.Mode == "off" {
			return layer.Broken
		}
	}
	return nil
}
