// Package rules compiles the configured rules, and finds those that match.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

type action uint8

const (
	noOpinion action = iota
	allow
	ask
	unreadable // may have been a deny
	deny
)

func parseAction(text string) action {
	switch strings.ToLower(text) {
	case "":
		return noOpinion
	case "allow":
		return allow
	case "ask":
		return ask
	case "deny":
		return deny
	}
	return unreadable
}

// Rule is one row of a permission table, or one entry of "rules".
type Rule struct {
	settings.Rule
	File    string
	Managed bool

	action action
	// paths are Pattern and PathGlob as they match paths.
	paths []pathPattern
	// spellings are the conditions as they match commands.
	spellings []spelling
	// meantTool is the tool that a restriction seems meant for, if that is not its own.
	meantTool string
}

// String gives the rule as the user would recognise it.
func (r *Rule) String() string {
	words := slices.Concat([]string{r.Action, r.Tool, r.Pattern, r.Command, r.Program, r.Subcommand, r.PathGlob}, r.CommandPrefix)
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// Unread reports whether the rule could not be read.
func (r *Rule) Unread() bool { return r.action == unreadable }

// Specific reports whether the rule has a condition that not everything meets.
func (r *Rule) Specific() bool {
	return strings.Trim(r.Pattern, "* ") != "" || r.aboutCommands() || strings.Trim(r.PathGlob, "*/") != ""
}

func (r *Rule) aboutCommands() bool {
	return r.Command != "" || len(r.CommandPrefix) > 0 || r.Program != "" || r.Subcommand != ""
}

// Literal reports whether the rule names one path, without wildcards.
func (r *Rule) Literal() bool {
	return r.Pattern != "" && !strings.ContainsAny(r.Pattern, "*?") || r.PathGlob != "" && !wild.IsGlob(r.PathGlob) && !strings.Contains(r.PathGlob, "{")
}

// Set is a list of tables. Each yields its last match; a rule from "rules" is a table of one.
type Set struct{ tables [][]Rule }

// Compile returns the rules of all layers.
func Compile(layers []settings.Layer, dirs file.Dirs) *Set {
	s := &Set{}
	for i := range layers {
		layer := &layers[i]
		s.addTable(layer, layer.Permission, dirs)
		for _, rule := range layer.Rules {
			// An entry without an action is one that could not be read.
			rule.Action = cmp.Or(rule.Action, "?")
			s.tables = append(s.tables, []Rule{compile(layer, rule, dirs)})
		}
	}
	return s
}

func (s *Set) addTable(layer *settings.Layer, entries []settings.Entry, dirs file.Dirs) {
	if len(entries) == 0 {
		return
	}
	table := make([]Rule, len(entries))
	for i, e := range entries {
		table[i] = compile(layer, settings.Rule{Tool: e.Tool, Pattern: e.Pattern, Action: e.Action, Line: e.Line}, dirs)
	}
	s.tables = append(s.tables, table)
}

func compile(layer *settings.Layer, from settings.Rule, dirs file.Dirs) Rule {
	r := Rule{Rule: from, File: layer.File, Managed: layer.Kind == settings.Managed, action: parseAction(from.Action)}
	r.Tool, r.Pattern, r.PathGlob = strings.TrimSpace(r.Tool), strings.TrimSpace(r.Pattern), strings.TrimSpace(r.PathGlob)
	if r.wide() {
		r.readTool()
	}
	r.Tool = ToolName(r.Tool)
	if len(r.CommandPrefix) > 0 && len(splitWords(r.CommandPrefix)) == 0 {
		r.CommandPrefix, r.Unreadable = nil, true
	} else if len(r.CommandPrefix) == 1 {
		r.CommandPrefix = strings.Fields(r.CommandPrefix[0])
	}
	if r.PathGlob != "" && !wild.Tame(r.PathGlob) {
		r.PathGlob, r.Unreadable = "", true
	}
	if r.Unreadable && r.action == allow {
		r.action = noOpinion
	} else if r.Unreadable {
		r.action = unreadable
	}
	if r.Tool != Bash && r.Pattern != "" {
		r.paths = append(r.paths, compilePath(r.Pattern, false, dirs).widened(r.wide(), dirs))
	}
	if r.PathGlob != "" {
		r.paths = append(r.paths, compilePath(r.PathGlob, true, dirs).widened(r.wide(), dirs))
	}
	if r.Tool == Bash || r.meantTool == Bash || strings.Contains(r.Tool, "*") {
		r.spellings = r.spell(dirs)
	}
	return r
}

// One compiles a rule by itself.
func One(rule settings.Rule, dirs file.Dirs) *Rule {
	r := compile(&settings.Layer{}, rule, dirs)
	return &r
}

// Subject is what rules are matched against: a command, a path, an address or a text.
type Subject struct {
	// Group and Tool are the names that a rule may call it by.
	Group, Tool string
	// Strict keeps rules for every tool ("*") from applying.
	Strict bool
	// Specific keeps rules without a condition from applying, unless they allow.
	Specific bool

	Part *effect.Part
	// Line is the shell line that Part's offsets are in, and Top the root that it runs in.
	Line, Top string
	// Wrappers are the commands around Part, and Assigns the NAME=VALUE words before it.
	Wrappers []*effect.Part
	Assigns  []string
	// InAllowedTask is set in the body of a task that an allow rule names.
	InAllowedTask bool
	// PartPaths lists the paths that Part touches, for its rules that have a pathGlob.
	PartPaths func() []Path
	Path      *Path
	URL       *URL
	Text      string

	forms *forms
}

// Match holds a rule of each kind that applies to a subject.
type Match struct {
	Deny *Rule
	// Maybe is a deny rule that cannot be ruled out, or a rule that cannot be read.
	Maybe *Rule
	Ask   *Rule // a managed one, if any is
	Allow []*Rule
}

type fit uint8

const (
	fitsNot fit = iota
	mayFit
	fits
)

// Empty reports whether the set has no rule.
func (s *Set) Empty() bool { return len(s.tables) == 0 }

// Match adds to m the rules that apply to a subject.
func (s *Set) Match(m *Match, subject *Subject) {
	for _, table := range s.tables {
		for i := len(table) - 1; i >= 0; i-- {
			r := &table[i]
			fit := r.fit(subject)
			if fit != fitsNot {
				m.add(r, fit, subject)
			}
			if fit == fits {
				break
			}
		}
	}
}

func (m *Match) add(r *Rule, fit fit, subject *Subject) {
	switch {
	case r.action == allow && fit == fits:
		m.Allow = append(m.Allow, r)
	case r.action <= allow || subject.Specific && !r.Specific():
	case r.action == deny && fit == fits:
		m.Deny = cmp.Or(m.Deny, r)
	case r.action != ask:
		m.Maybe = cmp.Or(m.Maybe, r)
	case m.Ask == nil || r.Managed:
		m.Ask = r
	}
}

func (r *Rule) covers(subject *Subject) bool {
	if r.Tool == subject.Group || r.Tool == subject.Tool {
		return true
	}
	return !subject.Strict && strings.Contains(r.Tool, "*") && (wild.Match(r.Tool, subject.Group) || wild.Match(r.Tool, subject.Tool))
}

func (r *Rule) fit(subject *Subject) fit {
	switch {
	case subject.Group == "mcp" && strings.HasPrefix(r.Tool, "mcp:"):
		return fitIf(r.fitsMCP(r.Tool[len("mcp:"):], subject.Text))
	case r.covers(subject) || subject.Path != nil && r.Tool == "*" && r.Specific():
		return r.fitConditions(subject)
	case r.meantTool != "" && (r.meantTool == subject.Group || r.meantTool == subject.Tool):
		return min(mayFit, r.fitConditions(subject))
	}
	return fitsNot
}

func (r *Rule) fitConditions(subject *Subject) fit {
	switch {
	case subject.Part != nil:
		return r.fitCommand(subject)
	case r.aboutCommands():
		return fitsNot
	case subject.Path != nil:
		return fitIf(r.fitsPath(subject.Path))
	case r.PathGlob != "" && r.wide() && Pathless(r.Tool):
		return mayFit
	case r.PathGlob != "":
		return fitsNot
	case !r.Specific():
		return fits
	case subject.URL != nil:
		return r.fitURL(subject.URL)
	case subject.Group == "mcp":
		return fitIf(r.fitsMCP(r.Pattern, subject.Text))
	}
	return fitIf(r.fitsText(r.Pattern, subject.Text))
}

// fitsMCP matches "server:tool". A restriction for MCP may also name just one
// of the two, or join them as agents do.
func (r *Rule) fitsMCP(pattern, name string) bool {
	if r.fitsText(pattern, name) {
		return true
	} else if !r.wide() || !strings.HasPrefix(r.Tool, "mcp") || strings.Contains(pattern, ":") {
		return false
	}
	server, tool, _ := strings.Cut(name, ":")
	return slices.ContainsFunc([]string{server, tool, server + "__" + tool, server + "_" + tool, server + "/" + tool, server + "." + tool}, func(other string) bool {
		return r.fitsText(strings.TrimPrefix(pattern, "mcp__"), other)
	})
}

func fitIf(ok bool) fit {
	if ok {
		return fits
	}
	return fitsNot
}

// wide reports whether the rule restricts, and so matches every spelling.
func (r *Rule) wide() bool { return r.action > allow }

func (r *Rule) fitsText(pattern, text string) bool {
	return wild.Match(pattern, text) || r.wide() && wild.Match(strings.ToLower(pattern), strings.ToLower(text))
}

// Restricting returns a rule for one of the tools that denies something, or nil.
func (s *Set) Restricting(tools ...string) *Rule {
	for _, table := range s.tables {
		for i := range table {
			if r := &table[i]; r.action >= unreadable && (slices.Contains(tools, r.Tool) || r.Tool == "*" && r.Specific()) {
				return r
			}
		}
	}
	return nil
}

// Restricts reports whether a deny or ask rule matches, or may.
func (m *Match) Restricts() bool { return m.Deny != nil || m.Ask != nil || m.Maybe != nil }
