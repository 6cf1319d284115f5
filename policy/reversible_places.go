package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/workspace/file"
)

// byOutsidePath settles, in reversible mode, a fact about what is not inside.
func (j *judge) byOutsidePath(f *fact) settlement {
	switch {
	case f.Path == "":
		return deferred("")
	case j.isOutsideProgram(f):
		return j.onceContained(f, deferred(""))
	case j.addsWorktreeBeside(f):
		return j.onceSaved(f, deferred)
	case f.readOnly && places.DependencySource(j.fromHome(f.Path)):
		return allowedAs("")
	case f.op == effect.Delete && j.zone(f.Path) != inRoot:
		return asked("")
	case f.op == effect.Write && places.RunsAtLogin(j.fromHome(f.Path)):
		return asked("Changing it leads to running code.")
	case j.losesOwnPath(f):
		return asked(cannotUndo(j.unsaved(f)))
	}
	return deferred("")
}

// isOutsideProgram reports whether a fact says only that a command's program is installed
// outside the project, like any that is found on the PATH.
func (j *judge) isOutsideProgram(f *fact) bool {
	if f.Kind != effect.OutsideProject || f.op != effect.Run || j.zone(f.Path) != outside {
		return false
	}
	argv := j.trace.Part(f.part).Argv
	return len(argv) > 0 && filepath.IsAbs(argv[0]) && file.RealOr(argv[0]) == f.Path
}

// addsWorktreeBeside reports whether a fact is about the new folder of `git worktree add`, next to the
// project or one level further down. Programs look for code in hidden folders and in some of the home's own.
func (j *judge) addsWorktreeBeside(f *fact) bool {
	if f.op != effect.Write || !slices.Contains((&Decision{Parts: j.trace.Parts[f.part-1 : f.part]}).MadeWorktrees(), f.Path) {
		return false
	}
	parent := filepath.Dir(j.view.Top)
	rel, beside := file.Rel(parent, f.Path)
	names := strings.Split(filepath.ToSlash(rel), "/")
	exists, _ := effect.OnDisk(f.Path)
	if exists || !beside || len(names) > 2 || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") }) {
		return false
	}
	inSharedFolder := parent == j.home() || places.System(places.Normal(parent))
	return !inSharedFolder || strings.HasPrefix(names[0], filepath.Base(j.view.Top))
}

// byProtectedPath settles a change to a file that leads to running code.
func (j *judge) byProtectedPath(f *fact) settlement {
	switch {
	case f.op == effect.Mention: // contained code cannot change it
		return j.onceContained(f, deferred(""))
	case f.Kind == effect.AgentConfig && f.op == effect.Write && j.runsOneOf(f, "mkdir") && j.zone(f.Path) == inRoot:
		return j.onceSaved(f, deferred) // an empty folder runs nothing
	case f.Path != "" && j.zone(f.Path) == inRoot && places.OnlyRunsInCI(j.engine.ruleSetOf(f.view).name(f.Path)):
		return deferred("")
	}
	return asked("")
}
