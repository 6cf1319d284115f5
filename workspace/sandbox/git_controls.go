package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// GitControls returns the files through which the repository at top could make
// git run a program: hooks, configuration, and the pointers to either.
func GitControls(top string) []string {
	dotGit := filepath.Join(top, ".git")
	controls := []string{dotGit}
	if isDir(dotGit) {
		controls = gitDirControls(dotGit)
	}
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

// GitFolders returns all that git keeps for the checkout at top and its submodules, and the folder of its hooks.
func GitFolders(top string) []string {
	folders := append(submoduleLinks(top), filepath.Join(top, ".git"))
	if repo := git.Find(top); repo != nil && repo.Common != "" {
		folders = append(folders, repo.Dir, repo.Common, HooksDir(repo))
	}
	return folders
}

// submoduleLinks returns the .git of each submodule that is checked out in top.
func submoduleLinks(top string) (links []string) {
	text, _ := file.ReadText(filepath.Join(top, ".gitmodules"), file.MaxStored)
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		name := strings.Trim(value, " \t\r\n\"")
		link := filepath.Join(top, name, ".git")
		if strings.TrimSpace(key) == "path" && filepath.IsLocal(name) && exists(link) {
			links = append(links, link)
		}
	}
	return links
}

// OtherCheckouts returns the tops of the other worktrees of the repository at top.
func OtherCheckouts(top string) []string {
	repo := git.Find(top)
	if repo == nil {
		return nil
	}
	tops := append(git.Worktrees(repo.MainTop()), repo.MainTop())
	return slices.DeleteFunc(tops, func(other string) bool { return other == repo.Top })
}

// HooksDir returns the folder in which git looks for a repository's hooks.
func HooksDir(repo *git.Repo) string {
	setting, ok := repo.Config().Get("core", "", "hookspath")
	if !ok {
		setting, ok = git.UserConfig().Get("core", "", "hookspath")
	}
	// Hooks that lie in the top itself cannot be told from the project.
	if dir := filepath.Clean(file.Join(repo.Top, setting.Path())); ok && !file.Within(dir, repo.Top) {
		return dir
	}
	return filepath.Join(repo.Common, "hooks")
}

// Hooks returns the paths of the hooks that git would run in a repository.
func Hooks(repo *git.Repo) (hooks []string) {
	dir := HooksDir(repo)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.Contains(entry.Name(), ".") { // a sample or a helper
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			hooks = append(hooks, path)
		}
	}
	return hooks
}

// maxLooseBranches bounds the mounts that History asks for.
const maxLooseBranches = 200

// History returns what a hook must leave as it is in a git folder that it can write. It can
// still stage, stash and reset to HEAD, for which git makes lock files beside the branches.
func History(repo *git.Repo) []string {
	var paths []string
	for _, name := range []string{"HEAD", "packed-refs", "refs/tags", "refs/remotes", "refs/notes", "info", "modules", "shallow"} {
		paths = append(paths, filepath.Join(repo.Common, name), filepath.Join(repo.Dir, name))
	}
	if repo.Dir != repo.Common {
		paths = append(paths, filepath.Join(repo.Common, "index"))
	}
	for _, dir := range subdirectories(filepath.Join(repo.Common, "worktrees")) {
		if dir != repo.Dir {
			paths = append(paths, dir)
		}
	}
	var branches []string
	heads := filepath.Join(repo.Common, "refs", "heads")
	_ = filepath.WalkDir(heads, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".lock") {
			branches = append(branches, path)
		}
		return nil
	})
	if len(branches) > maxLooseBranches {
		branches = []string{heads}
	}
	return append(slices.DeleteFunc(paths, func(path string) bool { return !exists(path) }), branches...)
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
