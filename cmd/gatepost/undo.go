package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/undo"
)

// shownSteps is how many lines of each of a plan's lists are printed.
const shownSteps = 50

type undoFlags struct {
	spanFlags
	action      undo.Action
	yes, dryRun bool
}

func undoCommand() *cobra.Command {
	f := undoFlags{action: undo.Undo}
	cmd := &cobra.Command{
		Use:   "undo [--turn | --session] [ID] [PATH...]",
		Short: "Take back what a call, a turn or a session changed",
		Long: `Take back the last call that changed something here, or the one with that id:
its files, branches, stash and index. --turn and --session widen that, and paths
keep it to those files and folders. Later changes are kept. Where they cannot
be merged, the file is left as it is, and the exit status is 1.`,
		Example: "  gatepost undo\n  gatepost undo --turn\n  gatepost undo 3f2a91c0 src/app.js",
		RunE:    withContext(f.run),
	}
	f.spanFlags.add(cmd)
	f.add(cmd)
	return cmd
}

func (f *undoFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would be done")
}

func (f *undoFlags) run(c *verbContext, args []string) error {
	selector, selectorErr := f.selector(c, args)
	viewer, viewerErr := c.viewer()
	if err := errors.Join(selectorErr, viewerErr); err != nil {
		return err
	}
	request := &wire.UndoRequest{ChangeSelector: selector, DryRun: f.dryRun || !f.yes}
	result, err := c.control().Undo(c.cmd.Context(), viewer, request, f.action)
	if err != nil {
		return err
	}
	c.printf("Taking back %s\n", result.Title)
	c.printLines("  ", result.Steps)
	if f.dryRun {
		c.printUnreverted(&result)
		return nil
	}
	if request.DryRun {
		if len(result.Steps) > 0 {
			c.printUnreverted(&result)
			if !c.agreed("Go ahead?", "Nothing was changed.") {
				return exitCode(1)
			}
		}
		request.DryRun, request.Token = false, result.Token
		result, err = c.control().Undo(c.cmd.Context(), viewer, request, f.action)
		if err != nil {
			return err
		}
	}
	c.printUnreverted(&result)
	c.printf("%s\n", result.Message)
	if len(result.Left) > 0 {
		return exitCode(1)
	}
	return nil
}

func (c *verbContext) printUnreverted(result *wire.UndoResult) {
	c.printLines("  conflict, left as it is: ", result.Left)
	c.printLines("  not covered: ", result.NotCovered)
}

func (c *verbContext) printLines(prefix string, lines []string) {
	for _, line := range lines[:min(len(lines), shownSteps)] {
		c.printf("%s%s\n", prefix, line)
	}
	if len(lines) > shownSteps {
		c.printf("  and %s more\n", display.Number(len(lines)-shownSteps))
	}
}
