package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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

	file  string
	edits []settings.Change
}

// Prepare reads the named sources, or all of them, and changes nothing.
func Prepare(opts Options, names []string) (*Plan, error) {
	if opts.File != "" && len(names) != 1 {
		return nil, errors.New("a file needs the name of the one tool that wrote it")
	} else if len(names) == 0 {
		names = Names()
	}
	p := &planner{plan: Plan{file: opts.SettingsFile}}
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
		if len(p.read) == 0 {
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

// Save writes the plan to the user's settings file, keeping all that is there.
// vet sees the file's text before and after, and can refuse the whole plan.
func (p *Plan) Save(vet func(before, after string) error) error {
	before, after, err := settings.Preview(p.file, p.edits...)
	if err == nil {
		err = vet(before, after)
	}
	if err != nil {
		return fmt.Errorf("nothing is saved: %w", err)
	}
	return settings.Edit(p.file, p.edits...)
}

// layer is the part of the user's file that bears on an import, with what the plan adds.
type layer struct {
	Permission    shorthand[shorthand[string]]
	Rules         []settings.Rule
	ProjectConfig map[string]*layer
	// Rest holds the other keys.
	Rest map[string]any `json:",embed"` //nolint:staticcheck // this json package's name for inline
}

// planner decides where each thing that a reader found is saved.
type planner struct {
	*reader
	plan      Plan
	saved     layer
	additions []Addition
}

func (p *planner) layer(root string) *layer {
	if root == "" {
		return &p.saved
	}
	if p.saved.ProjectConfig == nil {
		p.saved.ProjectConfig = map[string]*layer{}
	}
	p.saved.ProjectConfig[root] = cmp.Or(p.saved.ProjectConfig[root], &layer{})
	return p.saved.ProjectConfig[root]
}

// mayLoosen reports whether the current entry may allow something, and notes why not.
func (p *planner) mayLoosen() bool {
	switch {
	case p.incomplete:
		p.entry = ""
		p.drop("nothing is allowed while some of this tool's restrictions cannot be read")
	case p.root != "" && !p.personal && !p.Trusted:
		p.entry = ""
		p.drop("what it allows is left out until you trust the project with `gatepost trust`")
	default:
		return true
	}
	return false
}

const (
	secretWords           = "secrets.words"
	additionalDirectories = "additionalDirectories"
	readableDirectories   = "readableDirectories"
)

func (p *planner) placeItems() {
	// Adding to a list of allowed domains that is already there would widen it.
	restricted := len(p.saved.list("web.allowDomains")) > 0
	for _, it := range p.items {
		p.origin = it.origin
		saved := p.layer(it.root)
		var refusal error
		if it.key == additionalDirectories || it.key == readableDirectories {
			_, refusal = settings.ExtraDirectory(p.Dirs, "", it.value)
			if len(saved.list(it.key)) >= settings.MaxDirectories {
				refusal = fmt.Errorf("the limit is %d directories", settings.MaxDirectories)
			}
		}
		switch {
		case slices.Contains(saved.list(it.key), it.value) || strings.TrimSpace(it.value) == "":
		case it.loosens && !p.mayLoosen():
		case (it.key == "autoApproveGlobs" || it.key == "secrets.files") && p.Useless(settings.Rule{Tool: "edit", Action: deny, PathGlob: it.value}) != "":
			p.drop("its glob is malformed or has too many alternatives")
		case refusal != nil:
			p.drop(refusal.Error())
		case it.key == "web.allowDomains" && restricted:
			p.drop("your own web.allowDomains stays as it is")
		default:
			saved.setList(it.key, append(saved.list(it.key), it.value))
			p.plan.edits = append(p.plan.edits, settings.Append(settings.In(it.root, strings.Split(it.key, ".")...), it.value))
			if it.key == secretWords {
				it.value = "[hidden]"
			}
			p.additions = append(p.additions, Addition{it.root, it.key, it.value})
		}
	}
}

// list returns the strings under a dotted key.
func (l *layer) list(key string) []string {
	if planned, ok := l.Rest[key].([]string); ok {
		return planned
	}
	var value any = l.Rest
	for name := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	list, _ := texts(value)
	return list
}

func (l *layer) setList(key string, list []string) {
	if l.Rest == nil {
		l.Rest = map[string]any{}
	}
	l.Rest[key] = list
}

// report groups and redacts what came of one source.
func (p *planner) report(source string) Report {
	report := Report{Source: source, Files: p.read}
	for _, a := range p.additions {
		a.Text = p.Redact(a.Text)
		report.Additions = append(report.Additions, a)
	}
	slices.SortStableFunc(report.Additions, func(a, b Addition) int { return cmp.Compare(a.Root, b.Root) })
	seen := map[Note]bool{}
	for _, kind := range []NoteKind{Narrowed, Dropped, Failed} {
		for _, n := range p.notes {
			if n.Kind == kind && !seen[n] {
				seen[n] = true
				report.Notes = append(report.Notes, Note{kind, n.File, p.Redact(n.Entry), p.Redact(n.Why)})
			}
		}
	}
	return report
}
