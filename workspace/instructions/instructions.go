// Package instructions finds, assembles and delivers the instruction files
// (AGENTS.md and its kin) that apply to a directory.
package instructions

import (
	"slices"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Limits on what is assembled. Text is counted in characters.
const (
	maxFileChars  = 16_000
	maxTotalChars = 64_000
	maxFiles      = 100
	maxDepth      = 8
	maxFileBytes  = 1 << 20 // a larger file is not read at all
)

// Scope is everything that decides which instructions apply, except the directory.
type Scope struct {
	Dirs file.Dirs
	// Top is the real path of the workspace root or worktree.
	Top     string
	Trusted bool
	// NoProject makes Load skip all that the project controls.
	NoProject bool
	// Off leaves every file out.
	Off bool
	// Markers name what marks a project's root; with none, no parent is read.
	Markers []string
	// Fallbacks are file names tried where no standard one exists.
	Fallbacks []string
	Entries   []Entry
	// Secret reports an absolute path whose content must not be shown. It is required.
	Secret func(path string) bool
	// Buffers holds unsaved text by real path, read in place of the file.
	Buffers map[string]string
}

// Entry is one item of the instructions setting: a file, a glob or a URL.
type Entry struct {
	Pattern string
	// Project is set when a project's own settings hold the entry.
	Project bool
	// At holds the file and line of the entry.
	At settings.Problem
}

// Origin says why a source applies.
type Origin string

// The origins.
const (
	Global    Origin = "global"
	Directory Origin = "directory"
	Setting   Origin = "setting"
	Include   Origin = "include"
	Remote    Origin = "remote"
)

// Source is one file or URL of a Set.
type Source struct {
	// Path is a real path, or a URL without its credentials and query.
	Path   string `json:"path"`
	Origin Origin `json:"origin"`
	// IncludedBy is the path of the file whose @ names this one.
	IncludedBy string `json:"includedBy,omitempty"`
	// Project is set for text that the project controls.
	Project bool `json:"project"`
	// Version is a digest of the whole text, cut or not.
	Version string `json:"version"`
	// Characters counts what is kept, and Cut what a limit removed.
	Characters int `json:"characters"`
	Cut        int `json:"cut,omitzero"`

	text   string
	edited bool // replaces a version that the session already has
}

// Set is the instructions in force for one directory, most general first.
type Set struct {
	Text    string   `json:"text"`
	Sources []Source `json:"sources"`
	// Problems are faults and cuts. Notes tell of files that are passed over.
	Problems []settings.Problem `json:"problems"`
	Notes    []settings.Problem `json:"notes"`
	// Watch lists the files, present or not, whose change can alter the Set.
	Watch []string `json:"-"`
	// WatchDirs lists the folders in which a new file can match a glob.
	WatchDirs []string `json:"-"`
}

// FromProject reports whether the project controls any of the text.
func (s *Set) FromProject() bool {
	return slices.ContainsFunc(s.Sources, func(source Source) bool { return source.Project })
}

// Load assembles the instructions for dir, a real path. It reads the disk
// afresh, and the stored copies of remote entries; it never uses the network.
func Load(scope *Scope, dir string) *Set {
	if scope.Off {
		return &Set{}
	}
	l := newLoader(scope)
	l.global()
	if !scope.NoProject {
		for _, link := range scope.chain(dir) {
			l.directory(link)
		}
	}
	l.entries()
	return l.finish()
}

// render joins the sources under headings, and names whatever was cut.
func render(sources []Source, leftOut []string) string {
	var b strings.Builder
	for _, s := range sources {
		if s.text == "" {
			continue
		}
		b.WriteString("Instructions from " + oneLine(s.Path))
		if s.edited {
			b.WriteString(" (edited; this replaces the earlier version)")
		}
		b.WriteString(":\n" + s.text + "\n")
		if s.Cut > 0 {
			b.WriteString("[The last " + count(s.Cut) + " characters of " + oneLine(s.Path) + " are cut.]\n")
		}
		b.WriteString("\n")
	}
	for i, path := range leftOut {
		if i == maxNamed {
			b.WriteString("[" + count(len(leftOut)-i) + " more files are left out.]\n\n")
			break
		}
		b.WriteString("[" + oneLine(path) + " is left out: past the limits on instructions.]\n\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// maxNamed is how many left-out files the text names; Problems name them all.
const maxNamed = 20
