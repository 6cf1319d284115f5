package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
	"gatepost/workspace/index"
)

// maxReached bounds the findings that one recursive effect gives of each kind.
const maxReached = 3

// gatherBelow judges the secret, denied and protected files that a recursive effect reaches.
func (j *judge) gatherBelow(a *access) {
	switch {
	case a.Op == effect.List:
	case a.Op == effect.Write && a.Other != "":
		j.gatherCopied(a)
	case a.Reach != nil:
		j.descend(a, a.Path, a.Real, []string{a.Real})
	}
}

func (j *judge) query(a *access, dir string) *reachQuery {
	q := &reachQuery{Reach: a.Reach, Dir: dir, Deadline: j.trace.Deadline, AskGit: j.trusted(a.view), Writes: a.changes(), Memo: j.trace.Memo}
	repoDir := j.trace.Part(a.at).RealDir
	if a.Reach.Git == effect.GitAny {
		repoDir = dir
	}
	q.Repo = func() *git.Repo { return j.trace.Repo(repoDir) }
	if j.trace.Dirty() && j.trace.WroteName("ignore", func(name string) bool { return strings.HasSuffix(name, "ignore") }) {
		// The ignore files are not yet as the command will find them.
		changed := *a.Reach
		changed.Ignore, changed.SkipHidden = nil, false
		if changed.Git == effect.GitStaging || changed.Git == effect.GitVisible {
			changed.Git = effect.GitAny
		}
		q.Reach = &changed
	}
	return q
}

// descend looks below one directory. entered lists those that links have led to.
func (j *judge) descend(a *access, logical, dir string, entered []string) []string {
	j.trace.Step(16)
	q, finder := j.query(a, dir), a.ruleSet.finder()
	if a.changes() && a.Reach.Named {
		finder = j.protectedFinder(a, dir, dir)
	}
	files, err := finder.Find(q)
	j.unlisted(a, err)
	first := len(j.facts)
	for _, entry := range files {
		j.trace.Step(1)
		if len(j.facts)-first >= 64 && j.refusedAlready(first) {
			break
		}
		e := effect.Effect{Op: a.Op, Path: logical + entry.Path[len(dir):], Real: entry.Path}
		if a.Reach.Split && isOddName(entry.Path[len(dir):]) {
			j.add(a.at, a.view, effect.ShellExpansion, "The name "+j.show(entry.Path)+" could be taken for a flag or another path.").blind = effect.BlindAll
		}
		if entry.Link && a.Op != effect.Delete {
			e.Real = file.RealOr(entry.Path)
			if j.isDir(e.Real) {
				if a.Reach.Follow && !within(entered, e.Real) {
					entered = j.follow(a, &e, append(entered, e.Real))
				}
				continue
			}
		}
		if found := j.newAccess(a.at, &e); j.concerns(a, &found, entry.Link) && q.Matches(e.Real) {
			j.gatherReached(a, &found)
		}
	}
	j.dropSimilar(first)
	return entered
}

// follow goes on through a link to a directory.
func (j *judge) follow(a *access, link *effect.Effect, entered []string) []string {
	if target := j.newAccess(a.at, link); target.zone == outside {
		j.gatherPlace(&target)
		return entered
	}
	return j.descend(a, link.Path, link.Real, entered)
}

// concerns reports whether a file that is reached could give a finding, before it is read.
func (j *judge) concerns(a, found *access, link bool) bool {
	return link && found.zone == outside || j.ruled(found.view) || a.changes() || j.secret(found)
}

func (j *judge) gatherReached(a, found *access) {
	first := len(j.facts)
	// A formatter or chmod passes over credentials and settings without showing or replacing them.
	if (a.Op != effect.Write || a.Reach.Named || a.Reach.Git != effect.GitAny) && j.gatherSensitive(found) {
		why := ", whose change leads to running code."
		if j.facts[first].Kind == effect.SecretsFile {
			why = ", which holds credentials."
		}
		j.facts[first].Reason = "It reaches " + j.show(found.Path) + why
	}
	if found.zone == outside && a.zone != outside {
		j.gatherPlace(found)
	} else if len(j.facts) == first && j.ruled(found.view) {
		f := j.addPath(found, effect.Reads, "It reaches "+j.show(found.Path)+".")
		f.silent = true
		if f.path.Deny == nil && f.path.Ask == nil && f.path.Maybe == nil {
			j.facts = j.facts[:first]
		}
	}
}

// refusedAlready reports whether the facts since first already refuse the call, or thins them out.
func (j *judge) refusedAlready(first int) bool {
	j.dropSimilar(first)
	return slices.ContainsFunc(j.facts[first:], func(f fact) bool { return f.path.Deny != nil })
}

// dropSimilar keeps a few of the facts since first that the same rules settle.
func (j *judge) dropSimilar(first int) {
	type class struct {
		kind             effect.Kind
		deny, maybe, ask *rules.Rule
		guard, lifted    bool
	}
	if len(j.facts)-first <= maxReached {
		return
	}
	seen := map[class]int{}
	kept := slices.DeleteFunc(j.facts[first:], func(f fact) bool {
		c := class{f.Kind, f.path.Deny, f.path.Maybe, f.path.Ask, f.guard, len(f.path.Allow) > 0}
		seen[c]++
		return seen[c] > maxReached && !c.lifted && f.Kind != effect.OutsideProject
	})
	j.facts = j.facts[:first+len(kept)]
}

func (j *judge) unlisted(a *access, err error) {
	if err == nil {
		return
	}
	f := j.add(a.at, a.view, effect.UnclearTarget, "What it reaches in "+j.show(a.Path)+" cannot be told: "+err.Error()+".")
	f.readOnly, f.needsTrust, f.blind = !a.changes(), a.changes(), effect.BlindPath
	f.guard = errors.Is(err, index.ErrTooLarge) || errors.Is(err, index.ErrDeadline)
}

// protectedFinder finds the files below from that would be secret, denied or
// protected if they were below to.
func (j *judge) protectedFinder(a *access, from, to string) *reachFinder {
	marked := a.ruleSet.finder().Mark
	mark := func(real string) bool {
		real = to + real[len(from):]
		kind, _ := places.Protected(a.ruleSet.name(real), false)
		return kind != "" || marked(real)
	}
	return &reachFinder{Index: index.Open("", from, "", mark, true), Mark: mark, Dependencies: true}
}

// gatherCopied judges the files that copying or moving a directory puts in place.
func (j *judge) gatherCopied(a *access) {
	if info, err := os.Lstat(a.Other); err != nil || !info.IsDir() || a.zone == inScratch {
		return
	}
	copied := *a
	copied.Effect = &effect.Effect{Op: effect.Write, Path: a.Path, Real: a.Real, Reach: &effect.Reach{Named: true}}
	files, err := j.protectedFinder(a, a.Other, a.Real).Find(j.query(&copied, a.Other))
	j.unlisted(a, err)
	first := len(j.facts)
	for _, entry := range files {
		rel, _ := file.Rel(a.Other, entry.Path)
		e := effect.Effect{Op: effect.Write, Path: filepath.Join(a.Path, rel), Real: filepath.Join(a.Real, rel)}
		if found := j.newAccess(a.at, &e); !j.gatherRefusal(&found) {
			j.gatherReached(&copied, &found)
		}
		j.trace.Step(1)
		if len(j.facts)-first >= 64 && j.refusedAlready(first) {
			break
		}
	}
	j.dropSimilar(first)
	// Copying into a directory that has links writes through them.
	if j.isDir(a.Real) {
		links, err := a.ruleSet.finder().Find(j.query(&access{Effect: &effect.Effect{Op: effect.Read, Reach: &effect.Reach{Named: true, Links: true}}, at: a.at, view: a.view}, a.Real))
		j.unlisted(a, err)
		for _, link := range links {
			if _, err := os.Lstat(a.Other + link.Path[len(a.Real):]); link.Link && err == nil {
				j.gatherPath(a.at, &effect.Effect{Op: effect.Write, Path: link.Path, Real: file.RealOr(link.Path)})
			}
		}
	}
}
