// Package instructions reads the text that people write for their agents: the
// instruction files (AGENTS.md and the like) that apply to a directory, and
// resources, which are skills, commands and sub-agents. All of it is data:
// nothing in it is run. [Library] is the way in.
package instructions

import (
	"fmt"
	"slices"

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

// Scope is everything that decides which instructions and resources apply,
// except the directory.
type Scope struct {
	Dirs file.Dirs
	// Top is the real path of the workspace root or worktree.
	Top     string
	Trusted bool
	// NoProject skips all that the project controls.
	NoProject bool
	// Off leaves every instruction file out.
	Off bool
	// Markers name what marks a project's root; with none, no parent is read.
	Markers []string
	// Fallbacks are file names tried where no standard one exists.
	Fallbacks []string
	Entries   []Entry
	// Foreign includes the resources in the .agents and .claude folders.
	Foreign bool
	// Secret reports an absolute path whose content must not be shown. It is required.
	Secret func(path string) bool
	// Buffers holds unsaved text by real path, read in place of the file.
	Buffers map[string]string
}

// readText returns the unsaved text of a real path, or else the file's.
func (s *Scope) readText(real string) (string, error) {
	if text, unsaved := s.Buffers[real]; unsaved {
		return text, nil
	}
	return file.ReadText(real, maxFileBytes)
}

// start is the position of a problem with a whole file.
func start(path string) settings.Problem { return settings.Problem{File: path, Line: 1, Column: 1} }

// warning returns a warning at the position of at.
func warning(at settings.Problem, format string, args ...any) settings.Problem {
	at.Message = fmt.Sprintf(format, args...)
	at.Warning = true
	return at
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

// load assembles the instructions for dir, a real path. It reads the disk
// afresh, and the stored copies of remote entries; it never uses the network.
func load(scope *Scope, dir string) *Set {
	if scope.Off {
		return &Set{}
	}
	l := newLoader(scope)
	l.global()
	if !scope.NoProject {
		for _, at := range scope.chain(dir) {
			l.directory(at)
		}
	}
	l.entries()
	return l.finish()
}
