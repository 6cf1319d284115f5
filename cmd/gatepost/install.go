package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/policy/redact"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
)

// installFlags are those of `install` and `uninstall`.
type installFlags struct{ project, yes, dryRun, diff bool }

func (f *installFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.project, "project", false, "change this project's settings, not your own")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "with no name, take every agent without asking")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show the change")
}

func installCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Set Gatepost up, and send agents' tool calls through it",
		Long: `Register Gatepost's hook in an agent's own settings. The rest of the file stays as it is,
and running this again is safe. With no name, offer each agent that is found on this machine.

Then try containment, and count the prompts that your recent sessions would have had. On a
terminal, also offer to trust this project and to import your agents' rules; --yes does neither.

Agents: ` + strings.Join(agent.Names(), ", ") + ".",
		Example:   "  gatepost install\n  gatepost install claude\n  gatepost install --project claude --dry-run",
		ValidArgs: agent.Names(),
		RunE:      withContext(f.install),
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show each change as a diff")
	return cmd
}

func (f *installFlags) install(c *verbContext, agents []string) error {
	opts, err := f.prepare(c, agents)
	if err != nil {
		return err
	}
	named := len(agents) > 0
	if !named {
		agents = agent.Found(c.dirs)
	}
	if len(agents) == 0 {
		return errors.New("found no agent on this machine: name one of " + strings.Join(agent.Names(), ", "))
	}
	changed, err := f.apply(c, hookChange{plan: agent.Install, verb: "Connect", result: "connected"}, opts, agents)
	if changed || !named && !f.dryRun && anyConnected(opts, agents) {
		err = errors.Join(err, finishSetUp(c))
	}
	return err
}

func anyConnected(opts agent.InstallOptions, agents []string) bool {
	return slices.ContainsFunc(agents, func(name string) bool {
		registration, _ := agent.Inspect(opts, name) // a file that cannot be read has been reported
		return registration != nil
	})
}

// prepare checks the agents that the user named, and says whose settings to
// change. Naming an agent counts as --yes.
func (f *installFlags) prepare(c *verbContext, named []string) (agent.InstallOptions, error) {
	opts := agent.InstallOptions{Dirs: c.dirs}
	for _, name := range named {
		if err := agent.CheckName(name); err != nil {
			return opts, err
		}
	}
	if err := c.refuseAgent(); err != nil && !f.dryRun {
		return opts, err
	}
	f.yes = f.yes || len(named) > 0
	c.options.ReadOnly = true
	if f.project {
		view, err := c.view()
		if err != nil {
			return opts, err
		}
		if projectRoot(view) == "" {
			return opts, fmt.Errorf("%s is not a project: run this in one, or leave out --project", view.Top)
		}
		opts.Project = view.Top
	}
	return opts, nil
}

// hookChange is either installing or uninstalling, with the words for it.
type hookChange struct {
	plan         func(agent.InstallOptions, string) (*agent.Plan, error)
	verb, result string
}

// apply makes a change for each agent, even if one fails, and reports whether any file was changed.
func (f *installFlags) apply(c *verbContext, change hookChange, opts agent.InstallOptions, agents []string) (bool, error) {
	var failures []error
	anyChanged := false
	for _, name := range agents {
		changed, err := f.applyTo(c, change, opts, name)
		failures = append(failures, err)
		anyChanged = anyChanged || changed
	}
	return anyChanged, errors.Join(failures...)
}

func (f *installFlags) applyTo(c *verbContext, change hookChange, opts agent.InstallOptions, name string) (changed bool, err error) {
	plan, err := change.plan(opts, name)
	if err != nil {
		return false, err
	}
	title := agent.Named(name).Title
	f.showPlan(c, title, plan)
	changed = len(plan.Changes) > 0
	if changed && f.dryRun {
		c.say("%s: nothing was changed.", title)
		return false, nil
	}
	if changed && !f.yes && !c.agreed(change.verb+" "+title+"?", title+": nothing was changed.") {
		return false, nil
	}
	if !f.dryRun {
		if err := plan.Apply(); err != nil {
			return false, err
		}
	}
	if changed {
		c.say("%s", strings.TrimSpace(title+" is "+change.result+". "+plan.Next))
	} else {
		c.say("%s is already %s.", title, change.result)
	}
	return changed, nil
}

// showPlan names the files that a plan changes or, on request, shows how.
func (f *installFlags) showPlan(c *verbContext, title string, plan *agent.Plan) {
	var tokenFormats *redact.Redactor // a nil one hides only the known formats
	for _, edit := range plan.Changes {
		if f.diff || f.dryRun {
			diff := edit.Diff(tokenFormats.String).Unified
			c.printf("%s", display.VisibleLines(strings.ReplaceAll(diff, "\r\n", "\n")))
		} else {
			c.printf("%s: the hook goes in %s (--diff shows the change).\n", title, c.shortPath(edit.Path))
		}
	}
}
