package main

import (
	"slices"

	"github.com/spf13/cobra"

	"gatepost/workspace/agent"
)

func uninstallCommand() *cobra.Command {
	f := installFlags{diff: true}
	cmd := &cobra.Command{
		Use:   "uninstall [AGENT...]",
		Short: "Take Gatepost's hook out of an agent's settings",
		Long: `Remove what ` + "`gatepost install`" + ` added, and show the change. With no name, offer each agent
that has the hook. Gatepost's own settings and log are kept.`,
		Example:   "  gatepost uninstall claude\n  gatepost uninstall --project --yes",
		ValidArgs: agent.Names(),
		RunE:      withContext(f.uninstall),
	}
	f.add(cmd)
	return cmd
}

func (f *installFlags) uninstall(c *verbContext, agents []string) error {
	opts, err := f.prepare(c, agents)
	if err != nil {
		return err
	}
	if len(agents) == 0 {
		agents = slices.DeleteFunc(agent.Names(), func(name string) bool {
			plan, err := agent.Uninstall(opts, name)
			return err == nil && len(plan.Changes) == 0
		})
	}
	if len(agents) == 0 {
		c.say("No agent has Gatepost's hook.")
		return nil
	}
	_, err = f.apply(c, hookChange{plan: agent.Uninstall, verb: "Disconnect", result: "disconnected"}, opts, agents)
	return err
}
