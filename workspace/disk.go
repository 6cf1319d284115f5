package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// diskState is what was read from disk at one time. The calls of the next maxAge share it.
type diskState struct {
	w      *Workspace
	began  time.Time
	opts   Options
	editor bool

	once          sync.Once
	home          string // real
	roots         []place
	trust         state.TrustRecords
	trustErr      error
	managed, user *settings.File

	elsewhere      [settings.MaxElsewhere]*settings.File
	elsewherePaths []string

	mu    sync.RWMutex
	views map[string]*View
}

func (d *diskState) load() {
	d.home = realPath(d.opts.Dirs.Home)
	for _, root := range d.opts.Roots {
		d.roots = append(d.roots, d.locate(root))
	}
	d.trust, d.trustErr = state.LoadTrust(d.opts.Dirs)
	d.managed = d.opts.Managed
	if d.managed == nil {
		d.managed = d.w.settingsAt(settings.Managed, d.opts.Dirs.ManagedSettings())
	}
	d.user = d.opts.User
	if d.user == nil {
		d.user = d.w.settingsAt(settings.User, d.opts.SettingsFile)
	}
	d.loadElsewhere()
	d.views = map[string]*View{}
}

func (d *diskState) at(dir string) *View {
	d.mu.RLock()
	v := d.views[dir]
	d.mu.RUnlock()
	if v == nil {
		v = d.view(dir)
		d.mu.Lock()
		d.views[dir] = v
		d.mu.Unlock()
	}
	return v
}

// locate ignores a repository at or above the home directory, such as one for dotfiles.
func (d *diskState) locate(dir string) place {
	if i := slices.Index(d.opts.Roots, dir); i >= 0 && i < len(d.roots) {
		return d.roots[i]
	}
	p := locate(realPath(dir))
	if p.repo != "" && (file.Within(p.repo, d.home) || file.Within(p.checkout, d.home)) {
		return place{top: p.top, root: p.top}
	}
	return p
}

// tooWide reports whether dir holds the home directory, and so all of the
// user's files. Only the user's own trust of that very path makes it a root.
func (d *diskState) tooWide(dir string) bool {
	user := d.trust[dir].User
	return file.Within(dir, d.home) && (user == nil || !*user || filepath.Dir(dir) == dir)
}

// rootOf returns the root that here belongs to, and whether it holds here.
func (d *diskState) rootOf(here place) (root place, holds bool) {
	for _, r := range d.roots {
		if here.repo != "" && r.repo == here.repo && file.Within(r.root, here.root) {
			r = here.up(r.root)
		}
		if file.Within(r.top, here.top) && len(r.top) > len(root.top) {
			root, holds = r, true
		}
	}
	if !holds && len(d.roots) > 0 {
		return d.roots[0], false
	}
	if holds && !d.tooWide(root.root) {
		return root, true
	}
	if stored, ok := d.trust.Nearest(here.root, here.repo); ok && !file.Within(stored, d.home) {
		return here.up(stored), true
	}
	return here.up(cmp.Or(here.repo, here.root)), true
}

func (d *diskState) view(dir string) *View {
	if dir == "" && len(d.roots) > 0 {
		dir = d.opts.Roots[0]
	}
	here := d.locate(dir)
	root, holds := d.rootOf(here)
	v := &View{Dirs: d.opts.Dirs, Root: root.root, Top: root.top, ReadOnly: d.opts.ReadOnly, disk: d, place: root, others: new(worktrees)}
	for _, r := range append(slices.Clip(d.roots), root) {
		if d.tooWide(r.root) {
			continue
		}
		v.places = append(v.places, r)
		for _, top := range [...]string{r.root, r.top} {
			if !slices.Contains(v.Roots, top) {
				v.Roots = append(v.Roots, top)
			}
		}
	}
	canonical := root.root
	if holds {
		canonical = rebase(here.top, root.top, root.root)
	}
	v.Trusted, v.TrustKnown = d.trusted(root, canonical)
	if d.trustErr != nil {
		v.TrustProblem = d.trustErr.Error()
	}
	v.Settings = d.w.snapshot(d.sources(v), root.top)
	return v
}

// trusted judges a canonical path in root. A folder of a repository
// shares the repository's trust.
func (d *diskState) trusted(root place, canonical string) (trusted, known bool) {
	standing := d.trust.Standing(canonical, cmp.Or(root.repo, root.root))
	if root.top != root.root && d.trust.Standing(root.top, cmp.Or(root.checkout, root.top)) == state.EditorUntrusted {
		standing = state.EditorUntrusted
	}
	switch override := d.opts.Trusted; {
	case d.tooWide(root.root):
		return false, true
	case override != nil:
		return *override && (!d.editor || standing != state.EditorUntrusted), true
	case d.inCheckout(root, d.opts.Dirs.State):
		return false, true
	}
	return standing == state.Trusted, standing != state.TrustUnknown
}

// inCheckout reports whether a headless run must distrust a file of Gatepost's own.
func (d *diskState) inCheckout(root place, path string) bool {
	checkout := cmp.Or(root.checkout, root.top)
	return d.opts.Headless && !file.Within(checkout, d.home) &&
		(file.Within(checkout, realPath(path)) || file.Within(checkout, realPath(filepath.Dir(path))))
}

func (d *diskState) sources(v *View) settings.Sources {
	s := settings.Sources{
		Dirs: v.Dirs, Root: v.Root, Managed: d.managed, User: d.user, Elsewhere: d.elsewhere, Trusted: v.Trusted,
		Headless: d.opts.Headless, UserInCheckout: d.inCheckout(v.place, d.opts.SettingsFile),
	}
	var files [3]*settings.File
	for i, path := range d.projectFiles(v.place) {
		if path != "" {
			files[i] = d.w.settingsAt(settings.Project, path)
		}
	}
	s.Projects, s.Enclosing = [2]*settings.File(files[:2]), files[2]
	return s
}

// projectFiles names the settings of the root, of its worktree and of the
// repository that it is a folder of. Those that do not apply are empty.
func (d *diskState) projectFiles(root place) (files [3]string) {
	dirs := [...]string{root.root, root.top, root.checkout}
	for i, dir := range dirs {
		if dir != "" && !slices.Contains(dirs[:i], dir) && ProjectFile(dir) != d.opts.SettingsFile {
			files[i] = ProjectFile(dir)
		}
	}
	return files
}

// ProjectFile returns the path of a root's own settings.
func ProjectFile(root string) string { return filepath.Join(root, ".gatepost", "settings.json") }
