package main

import (
	"github.com/spf13/cobra"

	"gatepost/rpc/wire"
)

// listCommand makes cmd print what list returns, with or without the word "list".
// It prints none for an empty list.
func listCommand(cmd *cobra.Command, none string, list func(*verbContext) ([]wire.Item, error)) *cobra.Command {
	asJSON := cmd.PersistentFlags().Bool("json", false, "list as JSON")
	cmd.Args = cobra.NoArgs
	cmd.RunE = withContext(func(c *verbContext, _ []string) error {
		items, err := list(c)
		if err != nil {
			return err
		}
		if *asJSON {
			return c.printJSON(items)
		}
		c.printItems(items, none)
		return nil
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the " + cmd.Use, Args: cobra.NoArgs, RunE: cmd.RunE})
	return cmd
}
