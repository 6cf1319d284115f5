package main

import (
	"github.com/spf13/cobra"

	"gatepost/workspace/undo"
)

func redoCommand() *cobra.Command {
	f := undoFlags{action: undo.Redo}
	cmd := &cobra.Command{
		Use:     "redo [ID] [PATH...]",
		Short:   "Bring back what the last undo took back",
		Long:    "Take back the last undo here, or the one with that id. Later changes are kept, as they are by undo.",
		Example: "  gatepost redo",
		RunE:    withContext(f.run),
	}
	f.add(cmd)
	return cmd
}
