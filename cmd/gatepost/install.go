package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/doctor"
	"gatepost/policy/redact"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/importer"
)

// installFlags are those of `install` and `uninstall`.
type installFlags struct{ project, yes, dryRun bool }

func (f *installFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.project, "project", false, "change this project's settings, not your own")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "with no name, take every agent without asking")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show the change")
}

func installCommand() *cobra.Command {
	var f installFlags
	cmd := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Send an agent's tool calls through Gatepost",
		Long: `Register Gatepost's hook in an agent's own settings, and show the change. The rest of
the file stays as it is, and running this again is safe. With no name, offer each agent
that is found on this machine.

Agents: ` + strings.Join(agent.Names(), ", ") + ".",
		Example:   "  gatepost install\n  gatepost install claude\n  gatepost install --project claude --dry-run",
		ValidArgs: agent.Names(),
		RunE:      withContext(f.install),
	}
	f.add(cmd)
	return cmd
}

func (f *installFlags) install(c *verbContext, agents []string) error {
	opts, err := f.prepare(c, agents)
	if err != nil {
		return err
	}
	if len(agents) == 0 {
		agents = agent.Found(c.dirs)
	}
	if len(agents) == 0 {
		return errors.New("found no agent on this machine: name one of " + strings.Join(agent.Names(), ", "))
	}
	changed, err := f.apply(c, hookChange{plan: agent.Install, verb: "Connect", result: "connected"}, opts, agents)
	if changed {
		err = errors.Join(err, printNextSteps(c))
	}
	return err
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
	var tokenFormats *redact.Redactor // a nil one hides only the known formats
	for _, edit := range plan.Changes {
		diff := edit.Diff(tokenFormats.String).Unified
		c.printf("%s", display.VisibleLines(strings.ReplaceAll(diff, "\r\n", "\n")))
	}
	title := agent.Named(name).Title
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

func printNextSteps(c *verbContext) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	root := projectRoot(view)
	if sources := importer.Detect(c.dirs, root); len(sources) > 0 {
		c.say("There are permission settings to bring over (%s): `gatepost import` shows them and asks.", strings.Join(sources, ", "))
	}
	if root != "" && !view.TrustKnown {
		c.say("Edits and checks ask until you trust a project: in your editor, or with `gatepost trust`.")
	}
	containment := doctor.Containment(view)
	c.say("%s", strings.TrimSpace(containment.Text+" "+containment.Fix))
	c.say("Questions appear in the editor that has the project open, or in `gatepost inbox`.")
	c.say("`gatepost doctor` checks the set-up.")
	return nil
}
