// Package launch runs a command under the user's shell policy and sandbox, and
// redacts what it prints.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
	"gatepost/workspace/settings"
)

// Exit statuses for a command that did not run, as env(1) has them.
const (
	Refused       = 125
	NotExecutable = 126
	NotFound      = 127
)

// Command is one run of `gatepost exec`.
type Command struct {
	Argv []string // the program and its arguments; empty to run Line
	Line string
	sandbox.Hop
	// Ticket is what Rewrite wrote after --ticket; empty for a command that was typed.
	Ticket string
	// Headless takes policy only from outside the checkout.
	Headless bool
}

// Run runs c on this process's standard streams and returns its exit status.
// If a signal ended the command, the same signal may end this process. An error
// comes with the status to exit with.
func Run(dirs file.Dirs, c Command) (status int, err error) {
	t, err := sandbox.ParseTicket(c.Ticket)
	if err != nil {
		return Refused, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return Refused, err
	}
	ws, err := workspace.Open(workspace.Options{Dirs: dirs, Roots: t.Roots, Trusted: t.Trusted, Headless: c.Headless})
	if err != nil {
		return Refused, err
	}
	engine, view := policy.New(ws), ws.At(cmp.Or(t.Dir, dir))

	p := &process{env: sandbox.Environment(view.Settings, os.Environ()), dir: dir, reportDir: t.ReportDir}
	p.setenv(agent.ShellVariable, agent.ShellValue(dirs))
	p.argv, err = c.words(view.Settings, p.reportDir)
	if err != nil {
		return Refused, err
	}
	p.spec, err = c.confinement(engine, view, &t)
	if err != nil {
		return Refused, fmt.Errorf("the command was not run: %w", err)
	}
	if status, err := p.findProgram(); err != nil {
		return status, err
	}
	if err := checkIdentity(engine, &t, c.Line); err != nil {
		return Refused, err
	}
	p.redactor = func() (*redact.Redactor, error) {
		return engine.Redactor(view, policy.SecretSearch{Directories: t.Directories})
	}
	return p.run()
}

// confinement returns the sandbox to run in, or nil for none.
func (c *Command) confinement(engine *policy.Engine, view *workspace.View, t *sandbox.Ticket) (*sandbox.Spec, error) {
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
	if t.Sandbox != nil {
		// The verdict may have relied on the sandbox as it was then.
		setting = *t.Sandbox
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
	spec := newSpec(engine, view, t.Directories, setting.Mode == "workspace-write")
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

// checkIdentity fails if the scripts and programs of line are no longer those that were approved.
func checkIdentity(engine *policy.Engine, t *sandbox.Ticket, line string) error {
	id := t.Identity
	if id == nil {
		return nil
	}
	defer swapPath(id.Path)()
	call := &policy.Call{Tool: id.Tool, Input: policy.Input{Command: cmp.Or(t.Original, line), Shell: id.Shell}, Cwd: t.Dir}
	session := &policy.Session{Directories: t.Directories, Environment: id.Environment}
	if engine.Fingerprint(call, session, engine.Evaluate(call, session)).Digest != id.Digest {
		return errors.New("the command was not run: a script or program in it changed after it was approved. Send the command again")
	}
	return nil
}
