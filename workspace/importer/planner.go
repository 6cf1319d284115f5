package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/settings"
)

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

// layer returns the settings for the project at root, or for every project if root is empty.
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

// placeItems adds the values that a source gave for Gatepost's lists.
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
	report := Report{Source: source, Files: p.filesRead}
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
