package policy

import (
	"slices"

	"gatepost/policy/effect"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Three roots can have a say in one finding: the one in which the session
// began, the one that the call runs in, and the one that it acts on. Each can
// restrict it, and the strictest wins.

// otherRoot is a root or worktree, beside the call's own, that the call acts on.
type otherRoot struct {
	view  *workspace.View
	modes []activeMode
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
func (j *judge) addOtherCheckout(a *access, action string) {
	f := j.addOutside(a, action+" in "+j.show(a.view.Top)+", which is another checkout than this session's.")
	f.grant = directoryGrant(a.view.Top, true)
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
