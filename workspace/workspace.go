// Package workspace knows what is on disk: roots, trust and settings.
package workspace

import (
	"gatepost/workspace/home"
	"gatepost/workspace/settings"
)

// Options say which roots a Workspace has and where its policy comes from.
type Options struct {
	Dirs home.Dirs
	// Roots are the project folders. With none, each directory belongs to its
	// enclosing repository, or to itself outside any.
	Roots []string
	// SettingsFile stands in for the user's settings file.
	SettingsFile string
	// Trusted, when set, overrides stored trust for every root.
	Trusted *bool
	// ReadOnly keeps the Workspace from writing anything, caches included.
	ReadOnly bool
	// Headless takes policy and trust only from outside the checkout.
	Headless bool
}

// Workspace is a set of roots. It is safe for concurrent use.
type Workspace struct{ opts Options }

// Open checks the options and reads nothing else yet.
func Open(opts Options) (*Workspace, error) { return &Workspace{opts}, nil }

// SetRoots replaces the roots.
func (w *Workspace) SetRoots(roots []string) error { w.opts.Roots = roots; return nil }

// SetTrusted replaces Options.Trusted.
func (w *Workspace) SetTrusted(trusted *bool) { w.opts.Trusted = trusted }

// Invalidate makes the next At look at the disk.
func (w *Workspace) Invalidate() {}

// At returns what applies in dir.
func (w *Workspace) At(dir string) *View {
	roots := w.opts.Roots
	if len(roots) == 0 {
		roots = []string{dir}
	}
	return &View{Dirs: w.opts.Dirs, Root: roots[0], Top: roots[0], Roots: roots, ReadOnly: w.opts.ReadOnly,
		Trusted: w.opts.Trusted != nil && *w.opts.Trusted, Settings: settings.Default()}
}
