package policy

import (
	"path/filepath"
	"slices"

	"gatepost/policy/effect"
	"gatepost/workspace/ignore"
	"gatepost/workspace/paths"
)

// touchesOnlyOutput reports whether a part changes files, and only ones that git ignores.
func (j *judge) touchesOnlyOutput(part *effect.Part) (some bool) {
	repo := j.trace.Repo(part.RealDir)
	if repo == nil {
		return false
	}
	ignored := ignore.New(repo.Top, ".gitignore")
	for i := range part.Effects {
		e := &part.Effects[i]
		if e.Blind != 0 {
			return false
		} else if e.Op != effect.Write && e.Op != effect.Delete {
			continue
		}
		names := []string{e.Real}
		if e.Reach != nil && e.Reach.Named && len(e.Reach.Include)+len(e.Reach.Within) > 0 && !ignored.Ignored(e.Real, true) {
			names = nil
			for _, glob := range slices.Concat(e.Reach.Include, e.Reach.Within) {
				names = append(names, filepath.Join(e.Real, glob))
			}
		}
		for _, name := range names {
			rel, inside := paths.Rel(repo.Top, name)
			exists, isDir := j.trace.Stat(name)
			if !inside || !ignored.Ignored(name, isDir || !exists) || repo.Tracked(filepath.ToSlash(rel)) {
				return false
			}
		}
		some = true
	}
	return some
}

// keepHigh drops from the body of a check what is not high risk, and what only
// deletes or changes git-ignored output.
func (j *judge) keepHigh(at, first int) {
	kept := slices.DeleteFunc(j.facts[first:], func(f fact) bool {
		return f.Risk.Rank() < effect.High.Rank() || f.Kind == effect.Destructive && j.touchesOnlyOutput(j.trace.Part(at))
	})
	j.facts = j.facts[:first+len(kept)]
}
