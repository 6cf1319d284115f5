package policy

import (
	"cmp"
	"slices"

	"gatepost/policy/rules"
	"gatepost/workspace"
)

// activeMode is a built-in mode or a profile that applies to a finding.
type activeMode struct {
	mode
	profile *rules.Set // nil for a built-in mode
	name    string
}

// withModesOf adds the mode that the session has in a root, and the root's caps.
func (j *judge) withModesOf(list []activeMode, view *workspace.View) []activeMode {
	list = j.withMode(list, view, cmp.Or(j.session.Mode, view.Settings.DefaultPermission))
	for _, name := range view.Settings.Caps {
		list = j.withMode(list, view, name)
	}
	return list
}

// withMode adds a mode or profile to a list, once. An unknown name counts as ask.
func (j *judge) withMode(list []activeMode, view *workspace.View, name string) []activeMode {
	m, builtIn := parseMode(name)
	active := activeMode{mode: m, name: modes[m].Name}
	if !builtIn {
		active.profile = j.engine.ruleSetOf(view).profile(name)
	}
	if active.profile != nil {
		active.name = name
	}
	if slices.Contains(list, active) {
		return list
	}
	return append(list, active)
}

// beginModes finds the modes that apply to all of the call. The first is the
// session's own where the call runs; the others only narrow it.
func (j *judge) beginModes() {
	j.origin = j.view
	if origin := j.session.Origin; origin != "" && origin != j.call.Cwd {
		view := j.engine.ws.At(origin)
		if view.Top != j.view.Top && slices.Contains(view.Roots, view.Top) {
			j.origin = view
		}
	}
	j.modes = j.withModesOf(j.modes, j.view)
	if j.origin != j.view {
		j.modes = j.withModesOf(j.modes, j.origin)
	}
	for _, name := range j.session.Caps {
		j.modes = j.withMode(j.modes, j.view, name)
	}
}

// modesIn returns the modes that apply to what the call does in a root.
func (j *judge) modesIn(view *workspace.View) []activeMode {
	for _, other := range j.others {
		if other.view.Top == view.Top {
			return other.modes
		}
	}
	return j.modes
}
