package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// Options say what to import, and into which file.
type Options struct {
	Dirs file.Dirs
	// Root is the project whose files are read too; empty for none.
	Root string
	// Trusted lets the project's files loosen as well as tighten.
	Trusted bool
	// File, if set, is read in place of a source's own files. It is absolute.
	File string
	// SettingsFile is the user's Gatepost settings file.
	SettingsFile string
	// Useless says why a rule would have no effect or be a problem; else it is empty.
	Useless func(rule settings.Rule) string
	// Subsumes reports whether one rule's conditions match every call that another's do.
	Subsumes func(broad, narrow settings.Rule) bool
	// Redact hides the secrets in a text. An allow rule that holds one is dropped.
	Redact func(text string) string
}

// named returns Options.File as one of the usual files, if it is one.
func (o *Options) named(usual []sourceFile) sourceFile {
	real, _ := file.Real(o.File)
	for _, f := range usual {
		if other, err := file.Real(f.path); err == nil && other == real {
			return f
		}
	}
	if o.Root != "" && file.Within(o.Root, real) {
		return sourceFile{o.File, o.Root}
	}
	return sourceFile{path: o.File}
}

// NoteKind says what became of an entry that was not imported as it stood.
type NoteKind string

// The kinds of note. After a Failed one, nothing of that source loosens.
const (
	Narrowed NoteKind = "narrowed"
	Dropped  NoteKind = "dropped"
	Failed   NoteKind = "failed"
)

// Note is about one entry of a source's file.
type Note struct {
	Kind  NoteKind `json:"kind"`
	File  string   `json:"file"`
	Entry string   `json:"entry,omitempty"`
	Why   string   `json:"why"`
}

// Addition is one change to the user's settings.
type Addition struct {
	// Root is the project that it is saved for; empty for every project.
	Root string `json:"root,omitempty"`
	// Key is the setting, and Text the rule or value in words.
	Key  string `json:"key"`
	Text string `json:"text"`
}

// Report is the preview for one source.
type Report struct {
	Source    string     `json:"source"`
	Files     []string   `json:"files"`
	Additions []Addition `json:"additions"`
	Notes     []Note     `json:"notes"`
}

// Plan is an import that is not saved yet.
type Plan struct {
	// Reports has one entry for each source that has a file.
	Reports []Report `json:"sources"`

	edits []settings.Change
}

// Prepare reads the named sources, or all of them, and changes nothing.
func Prepare(opts Options, names []string) (*Plan, error) {
	if opts.File != "" && len(names) != 1 {
		return nil, errors.New("a file needs the name of the one tool that wrote it")
	}
	if len(names) == 0 {
		names = Names()
	}
	p := &planner{}
	text, err := file.ReadText(opts.SettingsFile, maxFileBytes)
	if err == nil {
		err = decodeJSON(text, &p.saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("fix %s first: %w", opts.SettingsFile, err)
	}
	for _, name := range names {
		s, err := lookUp(name)
		if err != nil {
			return nil, err
		}
		p.reader = s.load(&opts)
		if len(p.filesRead) == 0 {
			continue
		}
		p.additions = nil
		p.placeRules()
		p.placeItems()
		p.plan.Reports = append(p.plan.Reports, p.report(s.name))
	}
	return &p.plan, nil
}

// Empty reports whether saving would change nothing.
func (p *Plan) Empty() bool { return len(p.edits) == 0 }

// Failed reports whether something could not be read.
func (p *Plan) Failed() bool {
	return slices.ContainsFunc(p.Reports, func(r Report) bool {
		return slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Kind == Failed })
	})
}

// Changes returns what the plan adds to the user's settings file, in the order
// in which to apply it. All that is already in the file stays.
func (p *Plan) Changes() []settings.Change { return p.edits }
