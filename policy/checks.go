package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// touchesOnlyOutput reports whether a part changes files, and only ones that git ignores.
func (j *judge) touchesOnlyOutput(part *effect.Part) (some bool) {
	repo := j.trace.Repo(part.RealDir)
	if repo == nil {
		return false
	}
	ignored := git.NewIgnores(repo.Top, ".gitignore")
	for i := range part.Effects {
		e := &part.Effects[i]
		formats := e.Op == effect.Write && e.Reach != nil && len(e.Reach.Ignore) > 0
		if e.Blind != 0 || e.Kind == effect.Destructive && !e.Own || isDatabase(e.Real) && e.Op == effect.Delete {
			return false
		} else if e.Op != effect.Write && e.Op != effect.Delete || formats {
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
			rel, inside := file.Rel(repo.Top, name)
			exists, isDir := j.trace.Stat(name)
			if !inside || !ignored.Ignored(name, isDir || !exists) || repo.Tracked(filepath.ToSlash(rel)) {
				return false
			}
		}
		some = true
	}
	return some
}

// isDatabase reports whether a file is named as a database that tests do not make again.
func isDatabase(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return wild.MatchAny("*.db *.sqlite *.sqlite3 *.duckdb", name) && !wild.MatchAny("*test* *tmp* *temp* *cache* *e2e* *cov*", name)
}

// keepHigh drops from the body of a check what is not high risk, and what only
// deletes or changes git-ignored output. Changes to the repository stay, but for staging.
func (j *judge) keepHigh(at, first int) {
	part := j.trace.Part(at)
	kept := slices.DeleteFunc(j.facts[first:], func(f fact) bool {
		if f.Kind == effect.ChangesRepository {
			return part.Subcommand == "add"
		}
		return f.Risk.Rank() < effect.High.Rank() || f.Kind == effect.Destructive && j.touchesOnlyOutput(part)
	})
	j.facts = j.facts[:first+len(kept)]
}
