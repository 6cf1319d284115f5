package policy

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/file"
)

// access is one effect on one path, on its way to a fact.
type access struct {
	*effect.Effect
	at      int
	view    *workspace.View
	ruleSet *ruleSet
	path    rules.Path
	zone    zone
}

func (a *access) changes() bool { return a.Op == effect.Write || a.Op == effect.Delete }

// whole reports whether the effect replaces or removes everything at its path.
func (a *access) whole() bool {
	switch a.Op {
	case effect.Delete:
		return a.Reach == nil || len(a.Reach.Include)+len(a.Reach.Within) == 0
	case effect.Write:
		isCopy := a.Other != ""
		isRecursiveChmod := a.Reach != nil && a.Append
		return isCopy || isRecursiveChmod
	default:
		return false
	}
}

// runs reports whether the effect runs the file or loads it as code.
func (a *access) runs() bool { return a.Op == effect.Run || a.Op == effect.Load }

// empties reports whether the effect replaces what a file holds with blanks.
func (a *access) empties() bool {
	writesBlanks := a.Op == effect.Write && !a.Append && a.Content != nil && strings.TrimSpace(*a.Content) == ""
	return writesBlanks && program.HasContent(a.Real)
}

// pathOf describes a path to the rules. Where the call's directory reaches the root through a link,
// Alias is the root under that name.
func (j *judge) pathOf(view *workspace.View, logical, real string) rules.Path {
	path := rules.Path{Logical: logical, Real: real, Top: view.Top}
	if logical != real && len(j.trace.Parts) > 0 {
		if rel, ok := file.Rel(view.Top, j.trace.Part(1).RealDir); ok && strings.HasSuffix(j.cwd, rel) {
			path.Alias = file.Clean(j.cwd[:len(j.cwd)-len(rel)])
		}
	}
	return path
}

func (j *judge) newAccess(at int, e *effect.Effect) access {
	a := access{Effect: e, at: at, view: j.view, ruleSet: j.ruleSet, zone: j.zone(e.Real)}
	if a.zone == inRoot {
		a.view = j.viewOf(e.Real)
	}
	if a.view != j.view {
		a.ruleSet = j.engine.ruleSetOf(a.view)
	}
	a.path = j.pathOf(a.view, e.Path, e.Real)
	return a
}
