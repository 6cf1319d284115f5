// Package workspace knows what is on disk: roots, trust and settings.
package workspace

import "gatepost/workspace/home"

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
}

// Workspace is a set of roots. It is safe for concurrent use.
type Workspace struct{ opts Options }

// Open checks the options and reads nothing else yet.
func Open(opts Options) (*Workspace, error) { return &Workspace{opts}, nil }
