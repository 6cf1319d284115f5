package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// lockOf returns the lock files and the manifest of a command that, given no argument, installs what those name.
func lockOf(command string) (locks []string, manifest string) {
	switch command {
	case "npm install":
		return []string{"package-lock.json"}, "package.json"
	case "pnpm install":
		return []string{"pnpm-lock.yaml"}, "package.json"
	case "yarn install":
		return []string{"yarn.lock"}, "package.json"
	case "bun install":
		return []string{"bun.lock", "bun.lockb"}, "package.json"
	case "uv sync":
		return []string{"uv.lock"}, "pyproject.toml"
	case "poetry install":
		return []string{"poetry.lock"}, "pyproject.toml"
	}
	return nil, ""
}

// markLockedInstalls has a plain install count as one of just the lock file, while no manifest
// has changed. That is only to run it contained: the preset of that name covers no more than it says.
func (j *judge) markLockedInstalls() {
	if j.session.Contains == Uncontained || slices.Contains(j.view.Settings.Presets, lockfileInstall) {
		return
	}
	for i := range j.trace.Parts {
		part := &j.trace.Parts[i]
		for k := range part.Effects {
			if e := &part.Effects[k]; e.Own && e.Kind == effect.Network && e.Preset == "" && j.installsWhatIsLocked(part) {
				e.Preset = lockfileInstall
			}
		}
	}
}

func (j *judge) installsWhatIsLocked(part *effect.Part) bool {
	if len(part.Argv) != 2 || part.RealDir == "" {
		return false
	}
	locks, manifest := lockOf(strings.Join(commandName(part), " "))
	if locks == nil {
		return false
	}
	repo := j.trace.Repo(part.RealDir)
	if repo == nil || j.trace.WroteName(manifest, func(name string) bool { return name == manifest }) {
		return false
	}
	// A workspace's install follows the manifests of all its members.
	for name := range repo.TrackedUnder("") {
		if path.Base(name) == manifest && repo.Changed(name) {
			return false
		}
	}
	return hasTrackedLock(repo, part.RealDir, locks, manifest)
}

// hasTrackedLock reports whether git tracks the manifest in a real directory, and a lock file there or above.
func hasTrackedLock(repo *git.Repo, dir string, locks []string, manifest string) bool {
	rel, inside := file.Rel(repo.Top, dir)
	rel = path.Clean(filepath.ToSlash(rel))
	if !inside || !repo.Tracked(path.Join(rel, manifest)) {
		return false
	}
	for ; ; rel = path.Dir(rel) {
		if slices.ContainsFunc(locks, func(lock string) bool { return repo.Tracked(path.Join(rel, lock)) }) {
			return true
		}
		if rel == "." {
			return false
		}
	}
}
