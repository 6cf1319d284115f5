package main

import (
	"github.com/spf13/cobra"
)

func instructionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "instructions [PATH]",
		Short: "Print the instruction files that apply to a folder",
		Long: `Print the instruction files (AGENTS.md and its kin) that apply to PATH, most general first.
Problems go to standard error. Copies of https entries that are too old are downloaded first.`,
		Example: "  gatepost instructions\n  gatepost instructions src/api/server.go\n  gatepost instructions --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: withContext(func(c *verbContext, args []string) error {
			view, err := c.viewOf(args)
			if err != nil {
				return err
			}
			library, err := c.library()
			if err != nil {
				return err
			}
			if _, err := library.Refresh(c.cmd.Context()); err != nil {
				printError(err)
			}
			set := library.Instructions(c.dir)
			if asJSON {
				return c.printIndentedJSON(set)
			}
			c.printFileText(set.Text)
			c.warnOfProblems(set.Problems)
			c.warnOfProblems(set.Notes)
			switch {
			case view.Settings.NoContextFiles:
				c.warn("Instruction files are switched off by the noContextFiles setting.")
			case len(set.Sources) == 0:
				c.warn("No instruction file applies here. Write an AGENTS.md to add one.")
			case !view.Trusted && set.FromProject():
				c.warn("Gatepost gives agents none of this project's files until you run: gatepost trust " + view.Root)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the text with its sources, versions and problems as JSON")
	return cmd
}
