package policy

import (
	"cmp"
	"path/filepath"
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

// gatherPath is the one place where access to a file is judged, whichever tool or program makes it.
func (j *judge) gatherPath(at int, e *effect.Effect) {
	a := j.newAccess(at, e)
	if e.Op == effect.Mention && !j.mayMean(&a) {
		return
	}
	if a.changes() && j.gatherRefusal(&a) || j.gatherSavedCopies(&a) {
		return
	}
	sensitive := j.gatherSensitive(&a)
	if !sensitive || a.zone == outside || j.changesOtherCheckout(&a) {
		j.gatherPlace(&a)
	}
	j.gatherNestedRoots(&a)
	// A path that asks by itself needs no look below it, unless something could lift that ask.
	asks := sensitive || a.zone == outside
	if !asks || j.modes[0].mode == fullMode || j.hasRules(a.view) || len(j.session.Grants) > 0 {
		j.gatherBelow(&a)
	}
}

// addPath appends a fact about an access, with the rules for its path.
func (j *judge) addPath(a *access, kind effect.Kind, reason string) *fact {
	f := j.add(a.at, a.view, kind, reason)
	f.op, f.Path = a.Op, a.Real
	if !a.changes() && !a.runs() && a.Op != effect.Mention {
		f.readOnly, f.needsTrust = true, false
	}
	if j.hasRules(a.view) && j.trace.Part(a.at).Task == 0 {
		f.path = j.matchPath(a)
	}
	return f
}

// matchPath finds the rules for the path of an access.
func (j *judge) matchPath(a *access) rules.Match {
	subject := rules.Subject{Group: rules.Read, Path: &a.path, Strict: j.call.Tool == Shell}
	switch {
	case j.call.Tool != Shell && a.changes() == (j.class == writeTool):
		subject.Group, subject.Tool = ruleGroup(j.call.Tool), j.call.Tool
	case a.Op == effect.Write:
		subject.Group, subject.Tool = rules.Edit, Write
	case a.Op == effect.Delete:
		subject.Group, subject.Tool = rules.Edit, Delete
	case j.call.Tool != Shell:
		subject.Strict, subject.Specific = true, true
	}
	m := j.match(a.view, &subject)
	if a.Op == effect.Mention && m.Deny == nil {
		// The program may change the file, or only read it.
		subject.Group, subject.Specific = rules.Edit, true
		if edit := j.match(a.view, &subject); edit.Deny != nil {
			m.Maybe = edit.Deny
		}
	}
	return m
}

// mayMean reports whether an argument of an unknown kind is likely to be meant as this path.
func (j *judge) mayMean(a *access) bool {
	if a.zone == inRoot && !j.hasRules(a.view) {
		kind, _ := places.Protected(a.ruleSet.name(a.Real), false)
		if kind == "" && !a.ruleSet.secret(&a.path) {
			return false
		}
	}
	if exists, _ := j.trace.Stat(a.Path); exists {
		return true
	}
	if _, hooks := places.Protected(a.ruleSet.name(a.Real), false); hooks || within(j.ownFiles(), a.Real) {
		return true
	}
	parent := filepath.Dir(a.Path)
	_, inDir := j.trace.Stat(parent)
	return a.zone == outside && inDir && parent != filepath.Dir(parent)
}

func (j *judge) isDir(real string) bool {
	_, isDir := effect.OnDisk(real)
	return isDir
}

func (j *judge) changesOtherCheckout(a *access) bool {
	return a.zone == inRoot && a.changes() && !j.mayChange(a.view, a.Real)
}

// gatherPlace judges an access by where it is.
func (j *judge) gatherPlace(a *access) {
	name := j.show(a.Path)
	switch {
	case j.writesOwnNotes(a):
		f := j.addPath(a, effect.EditInProject, "It writes the agent's own notes.")
		f.ownNotes, f.covered, f.readOnly, f.needsTrust = true, true, true, false
	case j.changesOtherCheckout(a):
		rel, _ := file.Rel(a.view.Top, a.Real)
		j.addOtherCheckout(a, "It changes "+cmp.Or(rel, "files"))
		j.gatherInside(a)
	case j.runsVirtualenvPython(a):
	case a.zone == outside || a.zone == inReadable && (a.changes() || a.runs()):
		if a.Path != a.Real && j.zone(a.Path) != outside {
			name += " leads to " + j.show(a.Real) + ", which"
		}
		j.addOutside(a, name+" is outside the project.")
		if a.Op == effect.Delete {
			j.addPath(a, effect.Destructive, "It deletes "+j.show(a.Path)+".").covered = true
		}
	default:
		j.gatherInside(a)
	}
}

// gatherInside judges an access by what it does, where its place is no objection.
func (j *judge) gatherInside(a *access) {
	name := j.show(a.Path)
	switch {
	case a.zone == inScratch && (a.Op == effect.Run || a.Op == effect.Load && mayHoldCode(a.Real)):
		j.addPath(a, effect.RunsProgram, "It would run "+name+" from scratch space.")
	case a.Op == effect.Delete:
		j.gatherDelete(a)
	case a.zone != inScratch && a.empties():
		j.addPath(a, effect.Destructive, "It empties "+name+".").covered = true
	case a.Op == effect.Write:
		f := j.addPath(a, effect.EditInProject, "It writes "+name+".")
		f.covered, f.grant = true, Grant{Kind: GrantTool, Value: rules.Edit}
	case j.class == readTool:
		j.addPath(a, effect.Reads, "It only reads.").covered = true
	case j.hasRules(a.view):
		j.addPath(a, effect.Reads, "It reads "+name+".").silent = true
	case a.view != j.view && a.Op == effect.Load:
		f := j.addPath(a, effect.ProjectCheck, "It loads "+name+".")
		f.covered = true
	}
}

// mayHoldCode reports whether a check could load code from a path, rather than results or data.
func mayHoldCode(real string) bool {
	return !slices.Contains([]string{".out", ".log", ".txt", ".md", ".prof", ".cov"}, filepath.Ext(real))
}

// addOutside adds the finding for access outside the project, with the external_directory rules.
func (j *judge) addOutside(a *access, reason string) *fact {
	f := j.addPath(a, effect.OutsideProject, reason)
	f.needsTrust = false
	dir := a.Real
	if !j.isDir(dir) {
		dir = filepath.Dir(dir)
	}
	f.grant = directoryGrant(dir, !f.readOnly)
	if j.hasRules(a.view) {
		f.outside = j.match(a.view, &rules.Subject{Group: rules.External, Path: &a.path, Strict: true})
		if dir == a.Real && f.outside.Deny == nil && f.outside.Ask == nil && f.outside.Allow == nil {
			// A pattern for what is in a directory covers the directory.
			below := rules.Path{Logical: a.Path + file.Sep, Real: a.Real + file.Sep, Top: a.path.Top}
			f.outside = j.match(a.view, &rules.Subject{Group: rules.External, Path: &below, Strict: true})
		}
	}
	return f
}

// gatherDelete judges a delete, or the source of a move.
func (j *judge) gatherDelete(a *access) {
	name := j.show(a.Path)
	switch {
	case a.zone == inScratch && (a.New || within(j.session.Scratch, a.Real)):
		j.addPath(a, effect.EditInProject, "It removes "+name+", a scratch file of its own.").covered = true
	case a.Other != "" && (j.zone(a.Other) >= inExtra || a.zone == inScratch && j.zone(a.Other) == inScratch):
		f := j.addPath(a, effect.EditInProject, "It moves "+name+".")
		f.covered, f.grant = true, Grant{Kind: GrantTool, Value: rules.Edit}
	case a.Other != "":
		j.addPath(a, effect.Destructive, "It moves "+name+" out of the project.").covered = true
	default:
		if a.Reach != nil && a.Reach.Named {
			name = "files in " + name
		}
		f := j.addPath(a, effect.Destructive, "It deletes "+name+".")
		f.covered = true
		if j.class == writeTool {
			f.grant = Grant{Kind: GrantTool, Value: Delete}
		}
	}
}

// MadeScratch lists the real paths of the scratch files that the call creates.
func (d *Decision) MadeScratch() (made []string) {
	for i := range d.Parts {
		for _, e := range d.Parts[i].Effects {
			if e.Op == effect.Write && e.New {
				made = append(made, e.Real)
			}
		}
	}
	return made
}
