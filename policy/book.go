package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gatepost/policy/catalog"
	"gatepost/policy/places"
	"gatepost/policy/reach"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/home"
	"gatepost/workspace/index"
	"gatepost/workspace/paths"
	"gatepost/workspace/settings"
)

// book is the compiled settings of one root or worktree.
type book struct {
	settings *settings.Snapshot
	dirs     home.Dirs
	top      string

	rules       *rules.Set
	secrets     rules.Globs
	autoApprove rules.Globs
	profiles    sync.Map // name to *rules.Set
	finder      func() *reach.Finder
}

func (e *Engine) bookOf(view *workspace.View) *book {
	e.mu.Lock()
	b := e.books[view.Top]
	e.mu.Unlock()
	if b != nil && b.settings == view.Settings {
		return b
	}
	s := view.Settings
	b = &book{
		settings: s, dirs: view.Dirs, top: view.Top,
		rules:       rules.Compile(s.Layers, view.Dirs),
		secrets:     rules.CompileGlobs(s.Secrets.Files, true, view.Dirs),
		autoApprove: rules.CompileGlobs(s.AutoApproveGlobs, false, view.Dirs),
	}
	readOnly := view.ReadOnly || len(view.Roots) == 0
	b.finder = sync.OnceValue(func() *reach.Finder { return b.newFinder(readOnly) })
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.books) >= 256 {
		clear(e.books)
	}
	e.books[view.Top] = b
	return b
}

// profile returns the rule tables of a custom profile, or nil.
func (b *book) profile(name string) *rules.Set {
	if set, ok := b.profiles.Load(name); ok {
		return set.(*rules.Set)
	}
	var layers []settings.Layer
	for _, layer := range b.settings.Layers {
		if table, ok := layer.Profiles[name]; ok {
			layers = append(layers, settings.Layer{Kind: layer.Kind, File: layer.File, Permission: table})
		}
	}
	if layers == nil {
		return nil
	}
	set := rules.Compile(layers, b.dirs)
	b.profiles.Store(name, set)
	return set
}

func (b *book) newFinder(readOnly bool) *reach.Finder {
	guarding := b.rules.Guarding()
	for _, layer := range b.settings.Layers {
		for name := range layer.Profiles {
			guarding = append(guarding, b.profile(name).Guarding()...)
		}
	}
	key := slices.Clone(b.settings.Secrets.Files)
	for _, rule := range guarding {
		key = append(key, rule.Pattern+"\n"+rule.PathGlob)
	}
	slices.Sort(key)
	mark := func(real string) bool {
		if places.Secret(b.name(real)) != places.NotSecret || reach.Odd(real[min(len(b.top), len(real)):]) {
			return true
		} else if len(key) == 0 {
			return false
		}
		path := rules.Path{Logical: real, Real: real, Top: b.top}
		return b.secrets.Match(&path, true) || rules.Guards(guarding, &path)
	}
	return &reach.Finder{
		Index: index.Open(b.dirs.State, b.top, places.Version+"\n"+strings.Join(key, "\n"), mark, readOnly),
		Mark:  mark, Dependencies: len(key) > 0,
	}
}

// name is a path as package places matches it: from the root, or else absolute.
func (b *book) name(path string) string {
	if rel, ok := paths.Rel(b.top, path); ok && b.top != b.dirs.Home && !paths.Within(b.top, b.dirs.Home) && !places.InStore(b.top) {
		path = rel
	}
	return places.Normal(path)
}

// secret reports whether either form of a path holds credentials.
func (b *book) secret(path *rules.Path) bool {
	secrecy := places.Secret(b.name(path.Real))
	if path.Logical != path.Real {
		if rel, ok := paths.Rel(path.Alias, path.Logical); ok {
			secrecy = max(secrecy, places.Secret(places.Normal(rel)))
		} else {
			secrecy = max(secrecy, places.Secret(b.name(path.Logical)))
		}
	}
	if secrecy == places.SecretIfFile {
		info, err := os.Stat(path.Real)
		if err == nil && !info.IsDir() && info.Mode()&0o111 == 0 || err != nil && strings.EqualFold(filepath.Base(path.Real), "credentials") {
			return true
		}
	}
	return secrecy == places.IsSecret || len(b.secrets) > 0 && b.secrets.Match(path, true)
}

// Secret reports whether a real path holds credentials.
func (e *Engine) Secret(view *workspace.View, real string) bool {
	b := e.bookOf(view.Of(real))
	return b.secret(&rules.Path{Logical: real, Real: real, Top: b.top})
}

// SecretFiles lists the credential files of the view's root, and those in the
// home directory that hold tokens as text.
func (e *Engine) SecretFiles(view *workspace.View) []string {
	return e.secretFiles(view, (*index.Index).Marked)
}

// KnownSecretFiles is SecretFiles for what an agent itself wrote, which can hold
// only what it was shown. In a large root it takes the files below the top
// from the last call of SecretFiles.
func (e *Engine) KnownSecretFiles(view *workspace.View) []string {
	return e.secretFiles(view, (*index.Index).Remembered)
}

func (e *Engine) secretFiles(view *workspace.View, list func(*index.Index, func(string) bool, time.Time) []string) (files []string) {
	for name := range strings.FieldsSeq(places.TokenFiles) {
		files = append(files, view.Dirs.Home+paths.Sep+name)
	}
	if len(view.Roots) == 0 {
		return files
	}
	b := e.bookOf(view)
	skip := func(dir string) bool { return catalog.Listed(".git node_modules site-packages", filepath.Base(dir)) }
	for _, file := range list(b.finder().Index, skip, time.Now().Add(time.Second)) {
		if b.secret(&rules.Path{Logical: file, Real: file, Top: b.top}) {
			files = append(files, file)
		}
	}
	return files
}

// HostAllowed reports whether the web domain rules let a host be reached.
func (e *Engine) HostAllowed(view *workspace.View, host string) bool {
	return domainRefusal(view.Settings, rules.ParseURL(host).Host) == ""
}

// domainRefusal names the setting that keeps a host from being reached, if one does.
func domainRefusal(s *settings.Snapshot, host string) string {
	if rules.InDomains(s.BlockDomains, host) || host == "" && len(s.BlockDomains) > 0 {
		return "web.blockDomains"
	}
	for _, layer := range s.Layers {
		if len(layer.AllowDomains) > 0 && !rules.InDomains(layer.AllowDomains, host) {
			return "web.allowDomains"
		}
	}
	return ""
}

// Protected lists, for a sandbox, the paths that must stay as they are and the
// home's credentials, which must not be seen. None of them needs to exist.
func (e *Engine) Protected(view *workspace.View) (readOnly, hidden []string) {
	for _, root := range view.Roots {
		for name := range strings.FieldsSeq(places.ReadOnlyInSandbox) {
			readOnly = append(readOnly, filepath.Join(root, name))
		}
	}
	for name := range strings.FieldsSeq(places.Stores + " " + places.Logins + " .env Library/Keychains") {
		hidden = append(hidden, filepath.Join(view.Dirs.Home, name))
	}
	return readOnly, hidden
}
