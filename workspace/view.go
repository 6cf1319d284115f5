package workspace

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// View is what applies in one directory at one moment. It is never changed.
// Keep one no longer than a decision.
type View struct {
	Dirs file.Dirs
	// Root is the canonical root whose settings and trust apply.
	Root string
	// Top is Root, or the verified worktree of it that holds the directory.
	Top string
	// Roots are the real paths of all roots, and of worktrees that were opened
	// or are Top. A Root that is too wide to be a project, such as the home
	// directory, is not among them: nothing is inside it.
	Roots   []string
	Trusted bool
	// TrustKnown is false while the user is yet to be asked.
	TrustKnown bool
	// TrustProblem says why stored trust could not be read, if it could not.
	TrustProblem string
	ReadOnly     bool
	Settings     *settings.Snapshot

	disk   *diskState
	place  place
	places []place // of Roots
	others *worktrees
}

// worktrees lists the roots' worktrees on first use.
type worktrees struct {
	once sync.Once
	tops []string
	// looks counts the paths that were told apart without the list.
	looks atomic.Int32
}

// fewLooks is how many paths are quicker to look at than a list of worktrees is to make.
const fewLooks = 16

// Holder finds the deepest root or verified worktree that holds a real path.
func (v *View) Holder(real string) (top string, ok bool) {
	top = deepest(v.Roots, real, "")
	if v.others != nil && v.mayBeInWorktree(real, top) {
		v.others.once.Do(func() { v.others.tops = v.worktrees() })
		top = deepest(v.others.tops, real, top)
	}
	return top, top != ""
}

// mayBeInWorktree is false if no folder that holds a real path, below the root that does, has a .git entry.
func (v *View) mayBeInWorktree(real, root string) bool {
	if real == root {
		return false
	}
	isSubfolder := func(p place) bool { return p.repo != "" && p.root != p.repo }
	if v.others.looks.Add(1) > fewLooks || slices.ContainsFunc(v.places, isSubfolder) {
		return true
	}
	for dir := real; dir != root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := file.Lstat(filepath.Join(dir, ".git")); !file.Missing(err) {
			return true
		}
	}
	return false
}

func deepest(tops []string, real, best string) string {
	for _, top := range tops {
		if len(top) > len(best) && file.Within(top, real) {
			best = top
		}
	}
	return best
}

func (v *View) worktrees() (tops []string) {
	for i, root := range v.places {
		if root.repo == "" || slices.ContainsFunc(v.places[:i], func(p place) bool { return p.root == root.root }) {
			continue
		}
		for _, checkout := range git.Worktrees(root.repo) {
			if top := rebase(root.root, root.repo, checkout); !v.disk.tooWide(top) {
				tops = append(tops, top)
			}
		}
	}
	return tops
}

// Of returns the View of the root or worktree that holds a real path: another
// root has its own settings and trust. It returns v for a path in v.Top or in none.
func (v *View) Of(real string) *View {
	if top, ok := v.Holder(real); ok && top != v.Top && v.disk != nil {
		return v.disk.at(top)
	}
	return v
}

// Checkout returns the top of the work tree that holds Top, or "" outside a repository.
func (v *View) Checkout() string { return v.place.checkout }

// Repository returns the top of the main checkout, or "" outside a repository.
func (v *View) Repository() string { return v.place.repo }

// Opened reports whether Top itself is one of the Workspace's roots, and not
// only another checkout of one.
func (v *View) Opened() bool {
	return v.disk != nil && slices.ContainsFunc(v.disk.roots, func(root place) bool { return root.top == v.Top })
}

// DistrustedElsewhere reports whether this process's editor trusts the root, and another's has said no since.
func (v *View) DistrustedElsewhere() bool {
	d := v.disk
	return !v.Trusted && d != nil && d.editor && d.opts.Trusted != nil && *d.opts.Trusted && !d.tooWide(v.Root)
}

// Accepted reports whether project content that loosens the gate applies: the
// root is trusted and the user has accepted exactly text under name.
func (v *View) Accepted(name, text string) bool {
	accepted, _ := state.Accepted(v.Dirs, v.Root, name, text)
	return accepted && v.Trusted && (v.disk == nil || !v.disk.opts.Headless)
}

// Pending describes such content of a file, for showing to the user.
func (v *View) Pending(path, name, text string) settings.Pending {
	_, last := state.Accepted(v.Dirs, v.Root, name, text)
	return settings.Pending{File: path, Name: name, Old: last, New: text}
}

// Accept remembers that the user has seen and accepted p.New.
func (v *View) Accept(p settings.Pending) error {
	switch {
	case v.ReadOnly:
		return errReadOnly
	case !v.Trusted:
		return errors.New(v.Root + " is not trusted; trust it first")
	case v.disk != nil:
		defer v.disk.w.Invalidate()
	}
	return state.Accept(v.Dirs, v.Root, p.Name, p.New)
}
