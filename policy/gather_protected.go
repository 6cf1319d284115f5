package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/program"
	"gatepost/workspace/file"
)

// gatherRefusal finds the changes that no mode lets run unasked, and reports whether it refused the
// access.
func (j *judge) gatherRefusal(a *access) bool {
	wiped := a.Real
	if a.Whole {
		wiped = filepath.Dir(wiped)
	}
	wrecks := func(real string) bool { return places.System(places.Normal(real)) || file.WithinFold(real, j.home()) }
	switch {
	case a.zone == inRoot && !a.Whole:
	case a.Reach != nil && a.whole() && (wrecks(wiped) || wrecks(a.Real)):
		j.addPath(a, effect.Forbidden, "It would wipe or re-own "+j.show(wiped)+".").refusal = true
		return true
	case places.Disk(places.Normal(a.Real)):
		j.addPath(a, effect.Forbidden, "It would write to the disk "+a.Real+".").refusal = true
		return true
	}
	for _, own := range j.ownFiles() {
		inOwn := file.WithinFold(own, a.Real) || file.WithinFold(own, a.Path)
		holdsOwn := file.WithinFold(a.Real, own)
		reachesOwn := holdsOwn && j.changesBelow(a)
		if inOwn || reachesOwn && a.whole() {
			j.addPath(a, effect.SelfProtection, "It would change "+j.show(own)+", which is Gatepost's own.").refusal = true
			return true
		}
		if reachesOwn || holdsOwn && a.Other != "" {
			j.addPath(a, effect.AgentConfig, "It may change "+j.show(own)+", which is Gatepost's own.").guard = true
			break
		}
	}
	return false
}

// changesBelow reports whether a change to a directory also changes the files in it.
func (j *judge) changesBelow(a *access) bool {
	recursive := a.Reach != nil && (a.Append || a.Reach.Named)
	return a.Op == effect.Delete || recursive || a.Other != "" && !j.isDir(a.Real)
}

// gatherSensitive finds credentials, and files whose change leads to running code.
func (j *judge) gatherSensitive(a *access) (flagged bool) {
	if a.Op != effect.List && j.secret(a) {
		f := j.addPath(a, effect.SecretsFile, j.show(a.Path)+" holds credentials.")
		f.guard, flagged = true, true
	}
	if !a.changes() && a.Op != effect.Mention {
		return flagged
	}
	kind, hooks := j.protection(a)
	switch {
	case a.Op == effect.Mention && within(j.ownFiles(), a.Real):
		j.addPath(a, effect.AgentConfig, "It may change "+j.show(a.Path)+", which is Gatepost's own.").guard = true
	case hooks:
		j.addPath(a, kind, j.show(a.Path)+" can switch agents' hooks off, or change what Gatepost allows.").guard = true
	case kind == effect.GitInternals:
		j.addPath(a, kind, j.show(a.Path)+" is git's own, and can make git run programs.")
	case kind != "" && !j.writesOwnNotes(a):
		j.addPath(a, kind, "Changing "+j.show(a.Path)+" leads to running code.")
	default:
		return flagged
	}
	return true
}

// protection returns the kind of finding that changing an access's path gives, or "". hooks is set
// when the change could switch an agent's hooks off.
func (j *judge) protection(a *access) (kind effect.Kind, hooks bool) {
	kind, hooks = places.Protected(a.ruleSet.name(a.Real), a.whole())
	if a.Path != a.Real && !hooks {
		name := a.ruleSet.name(a.Path)
		if rel, ok := file.Rel(a.path.Alias, a.Path); ok {
			name = places.Normal(rel)
		}
		if other, hooks := places.Protected(name, a.whole()); other != "" {
			return other, hooks
		}
	}
	switch {
	case hooks:
	case j.isMovedHookFile(a),
		a.changes() && j.behindHookLink(a),
		a.whole() && a.Op == effect.Delete && j.holdsHooks(a.Real):
		return effect.AgentConfig, true
	case kind == "" && a.changes() && program.InVirtualenv(a.Real):
		return effect.AgentConfig, false
	}
	return kind, hooks
}

// behindHookLink reports whether a path is a hook file of the root or the home
// directory under another name, as in a repository of dotfiles.
func (j *judge) behindHookLink(a *access) bool {
	if ending := filepath.Ext(a.Real); ending != ".json" && ending != ".toml" && ending != ".jsonc" {
		return false
	}
	paths := places.MovedHookPaths(j.view.Dirs.Home)
	for _, dir := range [...]string{a.view.Top, j.view.Dirs.Home} {
		for _, name := range places.HookPaths() {
			if name[0] == '.' {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return file.Within(file.RealOr(path), a.Real) })
}

// holdsHooks reports whether a directory has hook files directly in it.
func (j *judge) holdsHooks(dir string) bool {
	return j.isDir(dir) && slices.ContainsFunc(places.HookPaths(), func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && !strings.HasPrefix(name, "etc/") && name != ".vscode/settings.json"
	})
}
