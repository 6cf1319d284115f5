package instructions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gatepost/workspace/settings"
)

// Kind is a sort of resource.
type Kind string

// The kinds.
const (
	Skill   Kind = "skill"
	Command Kind = "command"
	Agent   Kind = "agent"
)

// limit is how many resources of the kind are listed.
func (k Kind) limit() int {
	if k == Command {
		return 200
	}
	return 100
}

// Resource is one skill, command or agent.
type Resource struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Layer is "user", "parent" or "project".
	Layer        string `json:"layer"`
	Description  string `json:"description,omitempty"`
	ArgumentHint string `json:"argumentHint,omitempty"`

	// Model, Agent and Subtask say how the agent should run an expansion.
	Model   string `json:"model,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Subtask bool   `json:"subtask,omitzero"`

	// UserOnly, ModelOnly and OnDemand come from a skill's disable-model-invocation,
	// user-invocable and on-demand.
	UserOnly  bool `json:"userOnly,omitzero"`
	ModelOnly bool `json:"modelOnly,omitzero"`
	OnDemand  bool `json:"onDemand,omitzero"`

	// AllowedTools are a skill's tool specifiers as written, accepted or not.
	AllowedTools []string `json:"allowedTools,omitempty"`
	// Tools, when not nil, and DisallowedTools narrow an agent.
	Tools           []string `json:"tools,omitzero"`
	DisallowedTools []string `json:"disallowedTools,omitempty"`

	// Noted fields are read but not applied; Ignored ones are not read.
	Noted   []string `json:"noted,omitempty"`
	Ignored []string `json:"ignored,omitempty"`

	body, real string
	claude     bool // it lies in a .claude folder
}

// FromProject reports whether a repository, not the user, supplies r.
func (r *Resource) FromProject() bool { return r.Layer != userLayer }

// Resources holds the resources in force, each kind sorted by name.
type Resources struct {
	Skills   []*Resource `json:"skills"`
	Commands []*Resource `json:"commands"`
	Agents   []*Resource `json:"agents"`
	// Problems are failed files, faults in files, and what a cap left out.
	Problems []settings.Problem `json:"problems"`
	// Notes are overrides, and fields that are not applied.
	Notes []settings.Problem `json:"notes"`
	// WatchDirs lists the folders, present or not, whose entries can alter the Resources.
	WatchDirs []string `json:"-"`
}

// loadResources reads every layer afresh.
func loadResources(scope *Scope) *Resources {
	r := &resourceLoader{Scope: scope}
	layers := scope.layers()
	r.set.Skills = r.resolve(Skill, layers)
	r.set.Commands = r.resolve(Command, layers)
	r.set.Agents = r.resolve(Agent, layers)
	for _, skill := range r.set.Skills {
		if command := named(r.set.Commands, skill.Name); command != nil && !skill.ModelOnly {
			r.note(start(skill.Path), "skill %s is not a command: %s has that name", skill.Name, command.Path)
		}
	}
	slices.Sort(r.set.WatchDirs)
	r.set.WatchDirs = slices.Compact(r.set.WatchDirs)
	return &r.set
}

// findResource returns the resource that has the name, in any letter case, or nil. It
// looks past the caps, since an agent's own program does too.
func findResource(scope *Scope, kind Kind, name string) *Resource {
	r := &resourceLoader{Scope: scope, wanted: strings.ToLower(name)}
	for _, layer := range scope.ranked(kind, scope.layers()) {
		for found := range r.scan(kind, layer) {
			if strings.EqualFold(found.Name, name) {
				return found
			}
		}
	}
	return nil
}

// resolve lets the highest layer have each name, then applies the cap.
func (r *resourceLoader) resolve(kind Kind, layers []layer) []*Resource {
	var kept []*Resource
	winners := map[string]*Resource{}
	for _, layer := range r.ranked(kind, layers) {
		for found := range r.scan(kind, layer) {
			key := strings.ToLower(found.Name)
			switch winner := winners[key]; {
			case winner != nil && winner.real == found.real: // one file, linked from two folders
			case winner != nil:
				r.note(start(found.Path), "%s %s (%s) is overridden by %s (%s)", kind, found.Name, found.Layer, winner.Layer, winner.Path)
			case len(kept) == kind.limit():
				winners[key] = found
				r.problem(start(found.Path), "%s %s is left out: the limit is %d %ss", kind, found.Name, kind.limit(), kind)
			default:
				winners[key] = found
				kept = append(kept, found)
			}
		}
	}
	slices.SortFunc(kept, func(a, b *Resource) int { return cmp.Compare(a.Name, b.Name) })
	return kept
}

func named(list []*Resource, name string) *Resource {
	if i := slices.IndexFunc(list, func(r *Resource) bool { return strings.EqualFold(r.Name, name) }); i >= 0 {
		return list[i]
	}
	return nil
}

// resourceLoader gathers Resources.
type resourceLoader struct {
	*Scope
	set Resources
	// wanted, if set, lets files that cannot have this lower-case name go unparsed.
	wanted string
}

// reject records why a file or folder is not loaded.
func (r *resourceLoader) reject(at settings.Problem, format string, args ...any) {
	at.Message = "not loaded: " + fmt.Sprintf(format, args...)
	r.set.Problems = appendNew(r.set.Problems, at)
}

// problem records a fault that is only a warning.
func (r *resourceLoader) problem(at settings.Problem, format string, args ...any) {
	r.set.Problems = appendNew(r.set.Problems, warning(at, format, args...))
}

func (r *resourceLoader) note(at settings.Problem, format string, args ...any) {
	r.set.Notes = appendNew(r.set.Notes, warning(at, format, args...))
}

// appendNew adds a problem unless it repeats the last, as a bad folder does for each kind.
func appendNew(list []settings.Problem, p settings.Problem) []settings.Problem {
	if n := len(list); n > 0 && list[n-1] == p {
		return list
	}
	return append(list, p)
}
