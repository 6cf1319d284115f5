package doctor

import (
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/undo"
)

func examineUndo(view *workspace.View) Section {
	s := Section{Title: "Undo"}
	limits := view.Settings.Undo
	if !limits.Enabled {
		s.add(Note, "Run `gatepost config set undo.enabled true`.", "Undo is switched off, so no call is saved.")
	}
	s.add(OK, "", "The store takes %s of %s, and keeps calls for %s.",
		display.Size(undo.Size(view.Dirs)), display.Size(int64(limits.MaxMiB)<<20), display.Count(limits.RetentionDays, "day"))
	return s
}
