// Package workspace knows what is on disk: roots, trust and settings.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

const (
	// maxAge is how stale a View may be.
	maxAge = 50 * time.Millisecond
	// maxCached bounds each cache, for a server that meets ever new roots.
	maxCached = 256
)

// Options say which roots a Workspace has and where its policy comes from.
type Options struct {
	Dirs file.Dirs
	// Roots are the project folders. With none, each directory belongs to its
	// enclosing repository or a nearer folder with stored trust, or else to itself.
	Roots []string
	// SettingsFile stands in for the user's settings file.
	SettingsFile string
	// User and Managed, when set, stand in for the user's and the managed settings.
	User, Managed *settings.File
	// Trusted, when set, overrides stored trust for every root.
	Trusted *bool
	// Accepted takes project settings as accepted, wherever the root is trusted.
	Accepted bool
	// ReadOnly keeps the Workspace from writing anything, caches included.
	ReadOnly bool
	// Headless takes trust, and whatever loosens, only from outside the checkout.
	Headless bool
}

// Workspace is a set of roots. It is safe for concurrent use.
type Workspace struct {
	current atomic.Pointer[diskState]

	mu      sync.Mutex // never held across I/O
	opts    Options    // only Roots and Trusted change
	editor  bool       // opts.Trusted is an editor's answer
	sources map[sourceKey]*source
	merged  map[mergeKey]*lastMerge
}

type sourceKey struct {
	kind settings.Kind
	path string
}

type mergeKey struct {
	root, top string
	trusted   bool
}

// lastMerge is the latest snapshot of one root, and what it was merged from.
type lastMerge struct {
	mu       sync.Mutex
	sources  settings.Sources
	snapshot *settings.Snapshot
}

// Open checks the options and reads no file yet.
func Open(opts Options) (*Workspace, error) {
	if opts.SettingsFile == "" {
		opts.SettingsFile = opts.Dirs.Settings()
	} else {
		_, err := os.Lstat(opts.SettingsFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use the settings file %s: %w", opts.SettingsFile, file.Cause(err))
		}
		opts.SettingsFile, err = filepath.Abs(opts.SettingsFile)
		if err != nil {
			return nil, err
		}
	}
	w := newWorkspace(opts)
	return w, w.SetRoots(opts.Roots)
}

func newWorkspace(opts Options) *Workspace {
	return &Workspace{opts: opts, sources: map[sourceKey]*source{}, merged: map[mergeKey]*lastMerge{}}
}

// With returns a separate, read-only Workspace whose options differ by change.
func (w *Workspace) With(change func(*Options)) *Workspace {
	w.mu.Lock()
	opts := w.opts
	w.mu.Unlock()
	change(&opts)
	opts.ReadOnly = true
	return newWorkspace(opts)
}

// SettingsFile returns the user's settings file, which need not exist.
func (w *Workspace) SettingsFile() string { return w.opts.SettingsFile }

// UserSettings returns what the user's own settings say for every project.
func (w *Workspace) UserSettings() *settings.Snapshot {
	return settings.Merge(settings.Sources{Dirs: w.opts.Dirs, User: w.disk().user}, nil)
}

// SetRoots replaces the roots. They need not exist.
func (w *Workspace) SetRoots(roots []string) error {
	absolute := make([]string, len(roots))
	for i, root := range roots {
		var err error
		absolute[i], err = filepath.Abs(root)
		if err != nil {
			return err
		}
	}
	w.change(func() { w.opts.Roots = absolute })
	return nil
}

// EditorTrust replaces Options.Trusted with an editor's answer, which it also stores
// for the present roots, so that it outlives the editor. Call it again after SetRoots.
// The answer applies in this process even if it cannot be stored.
func (w *Workspace) EditorTrust(trusted *bool) error {
	if trusted != nil {
		trusted = new(*trusted)
	}
	w.change(func() { w.opts.Trusted, w.editor = trusted, true })
	if trusted == nil || w.opts.ReadOnly {
		return nil
	}
	defer w.Invalidate()
	var errs []error
	d := w.disk()
	for _, root := range d.roots {
		if d.tooWide(root.root) {
			continue
		}
		// A no is about the worktree that was opened, and leaves the repository's other checkouts alone.
		if !*trusted || root.top != root.root && d.trust[root.top].Editor != nil {
			errs = append(errs, state.SetEditorTrust(w.opts.Dirs, root.top, *trusted))
		}
		if *trusted {
			errs = append(errs, state.SetEditorTrust(w.opts.Dirs, root.root, true))
		}
	}
	return errors.Join(errs...)
}

// Trust stores the user's answer to Gatepost's own prompt for dir's Canonical form.
func (w *Workspace) Trust(dir string, trusted bool) error {
	root := Canonical(dir)
	switch {
	case w.opts.ReadOnly:
		return errReadOnly
	case trusted && filepath.Dir(root) == root:
		return errors.New("the root of the file system cannot be trusted; name a project's folder")
	}
	defer w.Invalidate()
	return state.SetTrust(w.opts.Dirs, root, trusted)
}

var errReadOnly = errors.New("the workspace is read-only")

// Invalidate makes the next At look at the disk.
func (w *Workspace) Invalidate() { w.change(func() {}) }

func (w *Workspace) change(set func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	set()
	w.current.Store(nil)
}

// At returns what applies in dir, as the disk was at most 50 ms ago. An empty
// dir stands for the first root, or without one for the working directory.
func (w *Workspace) At(dir string) *View { return w.disk().at(dir) }

// disk returns the current diskState, loaded, and makes a new one after maxAge.
func (w *Workspace) disk() *diskState {
	d := w.current.Load()
	if d == nil || time.Since(d.began) >= maxAge {
		w.mu.Lock()
		d = w.current.Load()
		if d == nil || time.Since(d.began) >= maxAge {
			d = &diskState{w: w, began: time.Now(), opts: w.opts, editor: w.editor}
			w.current.Store(d)
		}
		w.mu.Unlock()
	}
	d.once.Do(d.load)
	return d
}

// cached returns the entry for key, making it if need be.
func cached[K comparable, V any](w *Workspace, cache map[K]*V, key K, create func() *V) *V {
	w.mu.Lock()
	defer w.mu.Unlock()
	if cache[key] == nil {
		if len(cache) >= maxCached {
			clear(cache)
		}
		cache[key] = create()
	}
	return cache[key]
}

// settingsAt returns the version in force of a settings file, or nil if there is none.
func (w *Workspace) settingsAt(kind settings.Kind, path string) *settings.File {
	return cached(w, w.sources, sourceKey{kind, path}, func() *source {
		copyPath := filepath.Join(w.opts.Dirs.State, "last-good", file.Digest(path)+".jsonc")
		return &source{kind: kind, path: path, copyPath: copyPath, readOnly: w.opts.ReadOnly}
	}).current()
}

// snapshot merges sources, or returns the last merge if nothing has changed.
func (w *Workspace) snapshot(sources settings.Sources, top string) *settings.Snapshot {
	last := cached(w, w.merged, mergeKey{sources.Root, top, sources.Trusted}, func() *lastMerge { return new(lastMerge) })
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.snapshot == nil || last.sources != sources || last.snapshot.Stale() {
		last.sources = sources
		last.snapshot = settings.Merge(sources, func(name, text string) (bool, string) {
			if w.opts.Accepted {
				return true, text
			}
			return state.Accepted(sources.Dirs, sources.Root, name, text)
		})
	}
	return last.snapshot
}
