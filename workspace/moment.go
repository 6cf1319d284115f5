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

// diskState is one look at the disk, shared by the calls of the next maxAge.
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

func (m *diskState) load() {
	m.home = realPath(m.opts.Dirs.Home)
	for _, root := range m.opts.Roots {
		m.roots = append(m.roots, m.locate(root))
	}
	m.trust, m.trustErr = state.LoadTrust(m.opts.Dirs)
	m.managed = m.opts.Managed
	if m.managed == nil {
		m.managed = m.w.file(settings.Managed, m.opts.Dirs.ManagedSettings())
	}
	m.user = m.opts.User
	if m.user == nil {
		m.user = m.w.file(settings.User, m.opts.SettingsFile)
	}
	m.loadElsewhere()
	m.views = map[string]*View{}
}

func (m *diskState) at(dir string) *View {
	m.mu.RLock()
	v := m.views[dir]
	m.mu.RUnlock()
	if v == nil {
		v = m.view(dir)
		m.mu.Lock()
		m.views[dir] = v
		m.mu.Unlock()
	}
	return v
}

// locate ignores a repository at or above the home directory, such as one for dotfiles.
func (m *diskState) locate(dir string) place {
	if i := slices.Index(m.opts.Roots, dir); i >= 0 && i < len(m.roots) {
		return m.roots[i]
	}
	p := locate(realPath(dir))
	if p.repo != "" && (file.Within(p.repo, m.home) || file.Within(p.checkout, m.home)) {
		return place{top: p.top, root: p.top}
	}
	return p
}

// tooWide reports whether dir holds the home directory, and so all of the
// user's files. Only the user's own trust of that very path makes it a root.
func (m *diskState) tooWide(dir string) bool {
	user := m.trust[dir].User
	return file.Within(dir, m.home) && (user == nil || !*user || filepath.Dir(dir) == dir)
}

// rootOf returns the root that here belongs to, and whether it holds here.
func (m *diskState) rootOf(here place) (root place, holds bool) {
	for _, r := range m.roots {
		if here.repo != "" && r.repo == here.repo && file.Within(r.root, here.root) {
			r = here.up(r.root)
		}
		if file.Within(r.top, here.top) && len(r.top) > len(root.top) {
			root, holds = r, true
		}
	}
	if !holds && len(m.roots) > 0 {
		return m.roots[0], false
	}
	if holds && !m.tooWide(root.root) {
		return root, true
	}
	if stored, ok := m.trust.Nearest(here.root, here.repo); ok && !file.Within(stored, m.home) {
		return here.up(stored), true
	}
	return here.up(cmp.Or(here.repo, here.root)), true
}

func (m *diskState) view(dir string) *View {
	if dir == "" && len(m.roots) > 0 {
		dir = m.opts.Roots[0]
	}
	here := m.locate(dir)
	root, holds := m.rootOf(here)
	v := &View{Dirs: m.opts.Dirs, Root: root.root, Top: root.top, ReadOnly: m.opts.ReadOnly, disk: m, place: root, others: new(worktrees)}
	for _, r := range append(slices.Clip(m.roots), root) {
		if m.tooWide(r.root) {
			continue
		}
		v.places = append(v.places, r)
		for _, top := range [...]string{r.root, r.top} {
			if !slices.Contains(v.Roots, top) {
				v.Roots = append(v.Roots, top)
			}
		}
	}
	spot := root.root
	if holds {
		spot = rebase(here.top, root.top, root.root)
	}
	v.Trusted, v.TrustKnown = m.trusted(root, spot)
	if m.trustErr != nil {
		v.TrustProblem = m.trustErr.Error()
	}
	v.Settings = m.w.snapshot(m.sources(v), root.top)
	return v
}

// trusted judges spot, a canonical path in root. A folder of a repository
// shares the repository's trust.
func (m *diskState) trusted(root place, spot string) (trusted, known bool) {
	standing := m.trust.Standing(spot, cmp.Or(root.repo, root.root))
	switch word := m.opts.Trusted; {
	case m.tooWide(root.root):
		return false, true
	case word != nil:
		return *word && (!m.editor || standing != state.EditorUntrusted), true
	case m.inCheckout(root, m.opts.Dirs.State):
		return false, true
	}
	return standing == state.Trusted, standing != state.TrustUnknown
}

// inCheckout reports whether a headless run must distrust a file of Gatepost's own.
func (m *diskState) inCheckout(root place, path string) bool {
	checkout := cmp.Or(root.checkout, root.top)
	return m.opts.Headless && !file.Within(checkout, m.home) &&
		(file.Within(checkout, realPath(path)) || file.Within(checkout, realPath(filepath.Dir(path))))
}

func (m *diskState) sources(v *View) settings.Sources {
	s := settings.Sources{
		Dirs: v.Dirs, Root: v.Root, Managed: m.managed, User: m.user, Elsewhere: m.elsewhere, Trusted: v.Trusted,
		Headless: m.opts.Headless, UserInCheckout: m.inCheckout(v.place, m.opts.SettingsFile),
	}
	var files [3]*settings.File
	for i, path := range m.projectFiles(v.place) {
		if path != "" {
			files[i] = m.w.file(settings.Project, path)
		}
	}
	s.Projects, s.Enclosing = [2]*settings.File(files[:2]), files[2]
	return s
}

// projectFiles names the settings of the root, of its worktree and of the
// repository that it is a folder of. Those that do not apply are empty.
func (m *diskState) projectFiles(root place) (files [3]string) {
	dirs := [...]string{root.root, root.top, root.checkout}
	for i, dir := range dirs {
		if dir != "" && !slices.Contains(dirs[:i], dir) && ProjectFile(dir) != m.opts.SettingsFile {
			files[i] = ProjectFile(dir)
		}
	}
	return files
}

// ProjectFile returns the path of a root's own settings.
func ProjectFile(root string) string { return filepath.Join(root, ".gatepost", "settings.json") }
