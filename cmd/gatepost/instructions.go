package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/workspace/display"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locate(args...)
			if err != nil {
				return err
			}
			stderr := cmd.ErrOrStderr()
			if _, err := f.library.Refresh(cmd.Context()); err != nil {
				fmt.Fprintln(stderr, "gatepost:", err)
			}
			set := f.library.Instructions(f.dir)
			if asJSON {
				return printResourceJSON(cmd.OutOrStdout(), set)
			}
			printFileText(cmd, set.Text)
			f.printProblems(stderr, set.Problems)
			f.printProblems(stderr, set.Notes)
			switch {
			case f.view.Settings.NoContextFiles:
				fmt.Fprintln(stderr, "Instruction files are switched off by the noContextFiles setting.")
			case len(set.Sources) == 0:
				fmt.Fprintln(stderr, "No instruction file applies here. Write an AGENTS.md to add one.")
			case !f.view.Trusted && set.FromProject():
				fmt.Fprintln(stderr, "Gatepost gives agents none of this project's files until you run: gatepost trust", display.Visible(f.view.Root))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the text with its sources, versions and problems as JSON")
	return cmd
}

// printFileText prints text exactly, except that a terminal is shown its control characters.
func printFileText(cmd *cobra.Command, text string) {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		text = display.VisibleLines(text)
	}
	fmt.Fprint(cmd.OutOrStdout(), text)
}
