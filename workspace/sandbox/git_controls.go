package sandbox

import (
	"os"
	"path/filepath"

	"gatepost/workspace/git"
)

// GitControls returns the files through which the repository at top could make
// git run a program: hooks, configuration, and the pointers to either.
func GitControls(top string) []string {
	dotGit := filepath.Join(top, ".git")
	// Below a .git that is a file or missing, these protect .git itself.
	controls := gitDirControls(dotGit)
	repo := git.Find(top)
	if repo == nil || repo.Common == "" {
		return controls
	}
	if repo.Common != dotGit {
		controls = append(controls, gitDirControls(repo.Common)...)
	}
	gitDirs := append(subdirectories(filepath.Join(repo.Common, "worktrees")), repo.Common)
	if setting, ok := repo.Config().Get("extensions", "", "worktreeconfig"); ok && setting.True() {
		for _, dir := range gitDirs {
			controls = append(controls, filepath.Join(dir, "config.worktree"))
		}
	}
	for _, dir := range gitDirs {
		controls = append(controls, filepath.Join(dir, "commondir"))
	}
	for _, worktree := range git.Worktrees(repo.MainTop()) {
		controls = append(controls, filepath.Join(worktree, ".git"))
	}
	return append(controls, moduleControls(filepath.Join(repo.Common, "modules"))...)
}

func gitDirControls(dir string) []string {
	return []string{filepath.Join(dir, "hooks"), filepath.Join(dir, "config"), filepath.Join(dir, "commondir")}
}

// moduleControls covers the submodules' git directories, whose names may contain slashes.
func moduleControls(parent string) (controls []string) {
	for _, dir := range subdirectories(parent) {
		if exists(filepath.Join(dir, "HEAD")) {
			controls = append(controls, filepath.Join(dir, "hooks"), filepath.Join(dir, "config"))
			dir = filepath.Join(dir, "modules")
		}
		controls = append(controls, moduleControls(dir)...)
	}
	return controls
}

func subdirectories(parent string) (dirs []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}
