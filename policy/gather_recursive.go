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

// newReachQuery describes the walk that a recursive access makes below a real directory.
func (j *judge) newReachQuery(a *access, dir string) *reachQuery {
	q := &reachQuery{Reach: a.Reach, Dir: dir, Deadline: j.trace.Deadline, AskGit: j.trusted(a.view), Writes: a.changes()}
	q.AfterReads = a.Reach.Git == effect.GitHistory && !j.trace.Background && !slices.ContainsFunc(j.trace.Parts[:a.at], doesMoreThanRead)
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

func doesMoreThanRead(part effect.Part) bool {
	return part.Has(func(e effect.Effect) bool {
		return e.Op == effect.Write || e.Op == effect.Delete || e.Op == effect.Run || e.Op == effect.Note && e.Kind != effect.Reads
	})
}

// descend looks below one directory. entered lists those that links have led to.
func (j *judge) descend(a *access, logical, dir string, entered []string) []string {
	j.trace.Step(16)
	q, finder := j.newReachQuery(a, dir), a.ruleSet.finder()
	if a.changes() && a.Reach.Named {
		finder = j.protectedFinder(a, dir, dir)
	}
	files, err := finder.Find(q)
	j.gatherListingError(a, err)
	first := len(j.facts)
	for _, entry := range files {
		j.trace.Step(1)
		if j.enoughToRefuse(first) {
			break
		}
		e := effect.Effect{Op: a.Op, Path: logical + entry.Path[len(dir):], Real: entry.Path}
		if a.Reach.Split && isOddName(entry.Path[len(dir):]) {
			j.add(a.at, a.view, effect.ShellExpansion, "The name "+j.show(entry.Path)+" could be taken for a flag or another path.").blind = effect.BlindAll
		}
		// Deleting a link leaves its target, but a walk that follows links deletes inside a linked folder.
		if entry.Link && (a.Op != effect.Delete || a.Reach.Follow && j.isDir(file.RealOr(entry.Path))) {
			e.Real = file.RealOr(entry.Path)
			if j.isDir(e.Real) {
				if a.Reach.Follow && !within(entered, e.Real) {
					entered = j.follow(a, &e, append(entered, e.Real))
				}
				continue
			}
		}
		if found := j.newAccess(a.at, &e); j.mayGiveFinding(a, &found, entry.Link) && q.Matches(e.Real) {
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

// mayGiveFinding reports whether a file that is reached could give a finding, before it is read.
func (j *judge) mayGiveFinding(a, found *access, link bool) bool {
	return link && found.zone == outside || j.hasRules(found.view) || a.changes() || j.secret(found)
}

// gatherReached judges one file, found, that the recursive access a gets to.
func (j *judge) gatherReached(a, found *access) {
	first := len(j.facts)
	// A formatter or chmod passes over credentials and settings without showing or replacing them.
	onlyReformats := a.Op == effect.Write && !a.Reach.Named && a.Reach.Git == effect.GitAny
	if !onlyReformats && j.gatherSensitive(found) {
		why := ", whose change leads to running code."
		if j.facts[first].Kind == effect.SecretsFile {
			why = ", which holds credentials."
		}
		j.facts[first].Reason = "It reaches " + j.show(found.Path) + why
	}
	if found.zone == outside && a.zone != outside {
		j.gatherPlace(found)
	} else if len(j.facts) == first && j.hasRules(found.view) {
		f := j.addPath(found, effect.Reads, "It reaches "+j.show(found.Path)+".")
		f.silent = true
		if !f.path.Restricts() {
			j.facts = j.facts[:first]
		}
	}
}

// enoughToRefuse reports whether a walk can stop, because many facts have been added since the index
// first and a rule denies one. It drops similar facts on the way.
func (j *judge) enoughToRefuse(first int) bool {
	if len(j.facts)-first < 64 {
		return false
	}
	j.dropSimilar(first)
	return slices.ContainsFunc(j.facts[first:], func(f fact) bool { return f.path.Deny != nil })
}

// dropSimilar keeps, of the facts since the index first, only a few of each kind that the same rules
// settle. It drops none that an allow rule or a grant could treat differently from the rest.
func (j *judge) dropSimilar(first int) {
	type class struct {
		kind             effect.Kind
		deny, maybe, ask *rules.Rule
		guard, allowed   bool
	}
	if len(j.facts)-first <= maxReached {
		return
	}
	seen := map[class]int{}
	kept := slices.DeleteFunc(j.facts[first:], func(f fact) bool {
		c := class{f.Kind, f.path.Deny, f.path.Maybe, f.path.Ask, f.guard, len(f.path.Allow) > 0}
		seen[c]++
		return seen[c] > maxReached && !c.allowed && f.Kind != effect.OutsideProject
	})
	j.facts = j.facts[:first+len(kept)]
}

// gatherListingError adds a finding if the files that an access reaches could not all be listed.
func (j *judge) gatherListingError(a *access, err error) {
	if err == nil {
		return
	}
	f := j.add(a.at, a.view, effect.UnclearTarget, "What it reaches in "+j.show(a.Path)+" cannot be told: "+err.Error()+".")
	f.readOnly = !a.changes()
	f.needsTrust = a.changes()
	f.blind = effect.BlindPath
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
	files, err := j.protectedFinder(a, a.Other, a.Real).Find(j.newReachQuery(&copied, a.Other))
	j.gatherListingError(a, err)
	first := len(j.facts)
	for _, entry := range files {
		rel, _ := file.Rel(a.Other, entry.Path)
		e := effect.Effect{Op: effect.Write, Path: filepath.Join(a.Path, rel), Real: filepath.Join(a.Real, rel)}
		if found := j.newAccess(a.at, &e); !j.gatherRefusal(&found) {
			j.gatherReached(&copied, &found)
		}
		j.trace.Step(1)
		if j.enoughToRefuse(first) {
			break
		}
	}
	j.dropSimilar(first)
	if j.isDir(a.Real) {
		j.gatherOverwrittenLinks(a)
	}
}

// gatherOverwrittenLinks judges the targets of the links in a copy's destination
// that have the name of a copied file, since the copy writes through them.
func (j *judge) gatherOverwrittenLinks(a *access) {
	listing := *a
	listing.Effect = &effect.Effect{Op: effect.Read, Reach: &effect.Reach{Named: true, Links: true}}
	links, err := a.ruleSet.finder().Find(j.newReachQuery(&listing, a.Real))
	j.gatherListingError(a, err)
	for _, link := range links {
		if _, err := os.Lstat(a.Other + link.Path[len(a.Real):]); link.Link && err == nil {
			j.gatherPath(a.at, &effect.Effect{Op: effect.Write, Path: link.Path, Real: file.RealOr(link.Path)})
		}
	}
}
