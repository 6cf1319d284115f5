package policy

import (
	"cmp"
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Three roots can have a say in one finding: the one in which the session
// began, the one that the call runs in, and the one that it acts on. Each can
// restrict it, and the strictest wins.

// activeMode is a built-in mode or a profile that applies to a finding.
type activeMode struct {
	mode
	profile *rules.Set // nil for a built-in mode
	name    string
}

// otherRoot is a root or worktree, beside the call's own, that the call acts on.
type otherRoot struct {
	view  *workspace.View
	modes []activeMode
}

// withModesOf adds the mode that the session has in a root, and the root's caps.
func (j *judge) withModesOf(list []activeMode, view *workspace.View) []activeMode {
	list = j.withMode(list, view, cmp.Or(j.session.Mode, view.Settings.DefaultPermission))
	for _, name := range view.Settings.Caps {
		list = j.withMode(list, view, name)
	}
	return list
}

// withMode takes a name that is neither a mode nor one of the root's profiles for ask.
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

// viewOf returns the root or worktree that holds a real path, and notes that the call acts on it.
func (j *judge) viewOf(real string) *workspace.View {
	view := j.view.Of(real)
	known := view == j.view || slices.ContainsFunc(j.others, func(other otherRoot) bool { return other.view.Top == view.Top })
	if !known {
		j.others = append(j.others, otherRoot{view, j.withModesOf(slices.Clone(j.modes), view)})
	}
	return view
}

// allViews lists each root and worktree that has a say in the call, once.
func (j *judge) allViews() []*workspace.View {
	views := []*workspace.View{j.view}
	if j.origin != j.view {
		views = append(views, j.origin)
	}
	for _, other := range j.others {
		if other.view.Top != j.origin.Top {
			views = append(views, other.view)
		}
	}
	return views
}

// gatherNestedRoots judges a recursive change in each root that lies below its path.
func (j *judge) gatherNestedRoots(a *access) {
	if a.Reach == nil || !a.changes() || a.Reach.Git != effect.GitAny {
		return
	}
	for _, root := range j.view.Roots {
		if root != a.Real && file.Within(a.Real, root) && j.view.Of(root).Opened() {
			nested := *a.Effect
			nested.Path, nested.Real = root, root
			below := j.newAccess(a.at, &nested)
			j.gatherPlace(&below)
		}
	}
}

// mayChange reports whether the session changes files freely at a real path in
// a root or worktree. It does so in its own checkout, in those that it made,
// and in the window's other roots.
func (j *judge) mayChange(view *workspace.View, real string) bool {
	own := j.origin
	if own.Repository() != view.Repository() {
		own = j.view
	}
	switch checkout := view.Checkout(); {
	case checkout == "", checkout == own.Checkout(), slices.Contains(j.session.Worktrees, checkout):
		return true
	case view.Opened() && (own.Opened() || own.Repository() != view.Repository()):
		return true
	}
	extra := slices.Concat(j.view.Settings.AdditionalDirectories, j.session.Directories)
	return within(extra, real)
}

// addOtherCheckout adds the finding for a change to a checkout that is not the session's.
func (j *judge) addOtherCheckout(a *access, deed string) {
	f := j.addOutside(a, deed+" in "+j.show(a.view.Top)+", which is another checkout than this session's.")
	f.grant.Value = "write:" + a.view.Top
}

// gatherOtherCheckout finds a command that changes, or runs the code of, another
// checkout without naming the files. first is the position of the part's first fact.
func (j *judge) gatherOtherCheckout(at int, view *workspace.View, first int) {
	part := j.trace.Part(at)
	if part.RealDir == "" || j.mayChange(view, part.RealDir) || j.zone(part.RealDir) != inRoot {
		return
	}
	mayAct := func(f fact) bool {
		return f.Path == "" && f.Kind != effect.Reads && f.op != effect.Fetch && f.preset != githubRead
	}
	if slices.ContainsFunc(j.facts[first:], mayAct) {
		a := j.newAccess(at, &effect.Effect{Op: effect.Run, Path: part.Dir, Real: part.RealDir})
		j.addOtherCheckout(&a, "`"+j.name(at)+"` runs")
	}
}

// MadeWorktrees lists the real paths of the worktrees that the call adds and that do not exist yet.
func (d *Decision) MadeWorktrees() (made []string) {
	for i := range d.Parts {
		part := &d.Parts[i]
		if len(part.Argv) == 0 || !slices.Equal(commandName(part), []string{"git", "worktree", "add"}) {
			continue
		}
		for _, e := range part.Effects {
			if e.Op == effect.Write && git.AddedAt(e.Real).IsZero() {
				made = append(made, e.Real)
			}
		}
	}
	return made
}
