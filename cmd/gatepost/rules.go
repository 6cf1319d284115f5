package main

import (
	"github.com/spf13/cobra"

	"gatepost/rpc/wire"
)

func rulesCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use:     "rules",
		Short:   "List the rules in force here, or remove a saved one",
		Example: "  gatepost rules\n  gatepost rules remove 5c01d7e2",
	}, "No rule is in force here.", listRules)
	cmd.AddCommand(&cobra.Command{
		Use:   "remove ID",
		Short: "Remove a rule from your settings",
		Args:  cobra.ExactArgs(1),
		RunE:  withContext(runRulesRemove),
	})
	return cmd
}

func listRules(c *verbContext) ([]wire.Item, error) {
	dir, err := c.workDir()
	if err != nil {
		return nil, err
	}
	return c.control().Rules(dir)
}

func runRulesRemove(c *verbContext, args []string) error {
	if err := c.refuseAgent(); err != nil {
		return err
	}
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	return c.printOutcome(c.control().RemoveRule(dir, args[0]))
}
