package preview

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Limits on the walk for one command.
const (
	maxWalked = 5000
	maxWalk   = 1500 * time.Millisecond
)

// tally counts what one command deletes. Its paths have real directories.
type tally struct {
	amount
	deadline time.Time
	seen     map[string]bool
	paths    []string // of the files
	repos    []*git.Repo
	repoOf   map[string]*git.Repo
}

// amount is a number of things deleted.
type amount struct {
	files, folders int
	bytes          int64
	partial        bool
}

func (a amount) String() string {
	text := count(a.files, "file")
	if a.folders > 0 {
		text += " and " + count(a.folders, "folder")
	}
	if a.partial {
		text = "at least " + text
	}
	return text + " (" + display.Size(a.bytes) + ")"
}

// add counts path and, with recursive, what is below it, following no link. It
// returns what was new, not counting path itself as a folder.
func (t *tally) add(path string, recursive bool) amount {
	if t.seen == nil {
		t.seen, t.deadline = map[string]bool{}, time.Now().Add(maxWalk)
	}
	before := t.amount
	t.partial = false
	t.walk(path, recursive)
	added := amount{
		files:   t.files - before.files,
		folders: max(t.folders-before.folders-1, 0),
		bytes:   t.bytes - before.bytes,
		partial: t.partial,
	}
	t.partial = t.partial || before.partial
	return added
}

func (t *tally) walk(path string, recursive bool) {
	if len(t.seen) >= maxWalked || time.Now().After(t.deadline) {
		t.partial = true
		return
	}
	st, err := file.Lstat(path)
	if err != nil || t.seen[path] {
		return
	}
	t.seen[path] = true
	if !st.Mode.IsDir() {
		t.files++
		t.bytes += st.Size
		t.paths = append(t.paths, path)
		return
	}
	t.folders++
	if !recursive {
		return
	}
	dir, err := file.OpenDir(path)
	if err != nil {
		t.partial = true
		return
	}
	entries, _ := dir.ReadDir(maxWalked)
	_ = dir.Close()
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		t.walk(filepath.Join(path, entry.Name()), true)
	}
}

// restorable reports whether git's index, if it survives, holds the file as it is.
func (t *tally) restorable(path string) bool {
	dir := filepath.Dir(path)
	repo, ok := t.repoOf[dir]
	if !ok {
		repo = git.Find(dir)
		if repo != nil {
			// One Repo for each repository, so that its index is read once.
			if i := slices.IndexFunc(t.repos, func(r *git.Repo) bool { return r.Top == repo.Top }); i >= 0 {
				repo = t.repos[i]
			} else {
				t.repos = append(t.repos, repo)
			}
		}
		t.repoOf[dir] = repo
	}
	if repo == nil || t.seen[repo.Dir] || t.seen[repo.Common] || t.seen[repo.Top] && repo.Kind == git.Main {
		return false
	}
	rel, ok := file.Rel(repo.Top, path)
	return ok && !repo.Changed(rel)
}

// report fills in the title and adds what git cannot restore.
func (t *tally) report(impact *Impact, dir string) {
	impact.Title, impact.Partial = "Deletes "+t.String(), t.partial
	if t.files+t.folders == 0 && !t.partial {
		impact.Title = "Deletes nothing"
	}
	var lost []string
	t.repoOf = map[string]*git.Repo{}
	for i, path := range t.paths {
		if time.Now().After(t.deadline.Add(maxWalk)) {
			impact.Lines = append(impact.Lines, "There was no time to compare "+count(len(t.paths)-i, "file")+" with git.")
			impact.Partial = true
			break
		}
		if !t.restorable(path) {
			lost = append(lost, path)
		}
	}
	switch {
	case len(lost) == 0 && t.files > 0 && !impact.Partial:
		impact.Lines = append(impact.Lines, "Git can restore every file.")
	case len(lost) == t.files && t.files > 0:
		impact.Lines = append(impact.Lines, "Git cannot restore any of this.")
	default:
		impact.list("Git cannot restore "+count(len(lost), "file")+":", relative(dir, lost), len(lost))
	}
}

// relative spells the first of files from dir, where they are below it.
func relative(dir string, files []string) []string {
	names := slices.Clone(files[:min(len(files), maxListed)])
	for i, path := range names {
		names[i] = display.Path(path, dir, "")
	}
	return names
}

// locate resolves every link in an operand but a final one, as the system does.
func locate(dir, operand string) (string, error) {
	parent, name := filepath.Split(file.Join(dir, operand))
	if name == "" || name == "." || name == ".." {
		return file.Real(parent + name)
	}
	parent, err := file.Real(parent)
	return filepath.Join(parent, name), err
}
