package policy

import (
	"slices"
	"strings"
	"sync"

	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/index"
	"gatepost/workspace/settings"
)

// ruleSet is the compiled settings of one root or worktree.
type ruleSet struct {
	settings *settings.Snapshot
	dirs     file.Dirs
	top      string

	rules       *rules.Set
	secrets     rules.Globs
	autoApprove rules.Globs
	profiles    sync.Map // name to *rules.Set
	finder      func() *reachFinder
	logins      func() *loginSet
}

func (e *Engine) ruleSetOf(view *workspace.View) *ruleSet {
	e.mu.Lock()
	b := e.ruleSets[view.Top]
	e.mu.Unlock()
	if b != nil && b.settings == view.Settings {
		return b
	}
	s := view.Settings
	b = &ruleSet{
		settings: s, dirs: view.Dirs, top: view.Top,
		rules:       rules.Compile(s.Layers, view.Dirs),
		secrets:     rules.CompileGlobs(s.Secrets.Files, true, view.Dirs),
		autoApprove: rules.CompileGlobs(s.AutoApproveGlobs, false, view.Dirs),
	}
	readOnly := view.ReadOnly || len(view.Roots) == 0
	b.logins = sync.OnceValue(func() *loginSet { return newLoginSet(b.dirs.Home, b.top) })
	b.finder = sync.OnceValue(func() *reachFinder { return b.newFinder(readOnly) })
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.ruleSets) >= 256 {
		clear(e.ruleSets)
	}
	e.ruleSets[view.Top] = b
	return b
}

// profile returns the rule tables of a custom profile, or nil.
func (b *ruleSet) profile(name string) *rules.Set {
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

func (b *ruleSet) newFinder(readOnly bool) *reachFinder {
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
	moved := b.logins().movedInto(b.top)
	mark := func(real string) bool {
		if places.Secret(b.name(real)) != places.NotSecret || within(moved, real) || isOddName(real[min(len(b.top), len(real)):]) {
			return true
		} else if len(key) == 0 {
			return false
		}
		path := rules.Path{Logical: real, Real: real, Top: b.top}
		return b.secrets.Match(&path, true) || rules.Guards(guarding, &path)
	}
	indexKey := places.Version + "\n" + strings.Join(slices.Concat(key, moved), "\n")
	return &reachFinder{Index: index.Open(b.dirs.State, b.top, indexKey, mark, readOnly), Mark: mark, Key: indexKey, Dependencies: len(key) > 0}
}

// name is a path as package places matches it: from the root, or else absolute.
func (b *ruleSet) name(path string) string {
	if rel, ok := file.Rel(b.top, path); ok && b.top != b.dirs.Home && !file.Within(b.top, b.dirs.Home) && !places.InStore(b.top) {
		path = rel
	}
	return places.Normal(path)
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
