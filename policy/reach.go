package policy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/wild"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
	"gatepost/workspace/index"
	"gatepost/workspace/preview"
)

// This file finds the files of interest that a recursive operation gets to.

// maxSearched is the largest file that a pattern is tried on; a larger one counts as matching.
const maxSearched = 4 << 20

// reachFinder knows where the marked files of one root are. It is safe for concurrent use.
type reachFinder struct {
	Index *index.Index
	// Mark is the function that Index marks files by, and Key what Index calls it.
	Mark func(real string) bool
	Key  string
	// Dependencies is set when downloaded packages may hold marked files too.
	Dependencies bool

	mu      sync.Mutex
	stamp   file.Stamp // of the git index that tracked was read from
	tracked []string
}

// reachQuery is one recursive operation.
type reachQuery struct {
	*effect.Reach
	Dir string // real; it may also be a file
	// Repo gives the repository that holds Dir, or nil.
	Repo     func() *git.Repo
	Deadline time.Time
	Memo     effect.Memo
	// AskGit allows running git to learn what its history holds.
	AskGit bool
	// Writes is set when the operation changes files, even git's own.
	Writes bool

	ignores *git.Ignores
	pattern *regexp.Regexp
	parsed  bool
}

// reachedFile is a marked file, or a link that would be followed.
type reachedFile struct {
	Path string // its directory is real
	Link bool
}

// Find lists what a query reaches. Its pattern is not applied: see Matches.
func (f *reachFinder) Find(q *reachQuery) (files []reachedFile, err error) {
	if q.Git != effect.GitAny && q.Repo() == nil {
		return nil, nil
	}
	if !q.Named && (q.Git == effect.GitTracked || q.Git == effect.GitChanged || q.Git == effect.GitHistory) {
		return f.findTracked(q)
	}
	if name := filepath.Base(q.Dir); f.passesOver(q, name) {
		return nil, nil
	}
	if _, isDir := q.Memo.Stat(q.Dir); !isDir {
		return nil, nil
	}
	entries, err := f.Index.Under(q.Dir, func(dir string) bool { return f.skips(q, dir) }, q.Deadline)
	for _, entry := range entries {
		follows := entry.Link && (q.Follow || q.Links && q.Named)
		if entry.Path != q.Dir && (follows || !entry.Link || q.Writes && f.Mark(entry.Path)) && q.admits(entry.Path, entry.Link && q.Follow) {
			files = append(files, reachedFile{entry.Path, follows})
		}
	}
	return files, err
}

func (f *reachFinder) skips(q *reachQuery, dir string) bool {
	switch name := filepath.Base(dir); {
	case name == ".git" && (!q.Writes || !q.Named), strings.HasSuffix(filepath.ToSlash(dir), "/.git/objects"):
		return true
	default:
		return f.passesOver(q, name) || anyName(q.SkipDirs, name, false) || q.Depth > 0 && q.depth(dir) >= q.Depth || q.hides(dir, true)
	}
}

// passesOver reports whether a folder holds downloaded packages that need no
// look: the keys in them are published samples.
func (f *reachFinder) passesOver(q *reachQuery, name string) bool {
	return (name == "node_modules" || name == "site-packages") && !f.Dependencies && !q.Follow
}

func (q *reachQuery) depth(path string) int {
	rel, _ := file.Rel(q.Dir, path)
	return strings.Count(rel, file.Sep) + 1
}

// anyName matches a name against globs. For a filter that includes, doubt and letter case count as a match.
func anyName(globs []string, name string, includes bool) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return wild.Name(glob, name, includes) || includes && wild.Name(strings.ToLower(glob), strings.ToLower(name), true)
	})
}

// hides reports whether the tool's ignore files or its dislike of hidden files leave a path out.
func (q *reachQuery) hides(path string, isDir bool) bool {
	names := q.Ignore
	if q.Git == effect.GitStaging || q.Git == effect.GitVisible {
		names = []string{".gitignore"}
	}
	hidden := q.SkipHidden && strings.HasPrefix(filepath.Base(path), ".")
	if len(names) == 0 {
		return hidden
	}
	if q.ignores == nil {
		top := q.Dir
		if repo := q.Repo(); repo != nil {
			top = repo.Top
		} else {
			names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == ".gitignore" })
		}
		// A search goes into an ignored folder that it is given by name.
		q.ignores = effect.Recall(q.Memo, strings.Join(names, " "), top, func() *git.Ignores { return git.NewIgnores(top, names...) })
		if q.Git == effect.GitAny && q.ignores.Ignored(q.Dir, true) {
			q.ignores = git.NewIgnores(top)
		}
	}
	if q.ignores.Ignored(path, isDir) {
		return q.Git == effect.GitAny || !q.Repo().Tracked(q.rel(path))
	}
	return hidden && !q.ignores.Excepted(path, isDir)
}

// rel names a path as git does.
func (q *reachQuery) rel(path string) string {
	rel, _ := file.Rel(q.Repo().Top, path)
	return filepath.ToSlash(rel)
}

// admits applies the query's filters to a file, or to a link that may be to a directory.
func (q *reachQuery) admits(path string, mayBeDir bool) bool {
	name := filepath.Base(path)
	if !mayBeDir && (len(q.Include) > 0 && !anyName(q.Include, name, true) || anyName(q.Exclude, name, false)) {
		return false
	}
	if len(q.Within) > 0 && !slices.ContainsFunc(strings.Split(path[len(filepath.Dir(q.Dir)):], file.Sep), func(name string) bool { return anyName(q.Within, name, true) }) {
		return false
	}
	if q.hides(path, false) {
		return false
	}
	switch q.Git {
	case effect.GitTracked:
		return q.Repo().Tracked(q.rel(path))
	case effect.GitChanged:
		return q.Repo().Tracked(q.rel(path)) && q.Repo().Changed(q.rel(path))
	case effect.GitStaging:
		return q.Repo().Changed(q.rel(path))
	default:
		return true
	}
}

func (f *reachFinder) findTracked(q *reachQuery) (files []reachedFile, err error) {
	marked, err := f.trackedMarks(q.Memo, q.Repo())
	var names []string
	for _, path := range marked {
		if file.Within(q.Dir, path) && path != q.Dir && q.admits(path, false) {
			files, names = append(files, reachedFile{Path: path}), append(names, q.rel(path))
		}
	}
	if q.Git != effect.GitHistory || len(files) == 0 || !q.AskGit {
		return files, err
	}
	ctx, cancel := context.WithDeadline(context.Background(), q.Deadline)
	defer cancel()
	if touched, ok := preview.Touched(ctx, q.Repo().Top, q.Revisions, names); ok {
		files = slices.DeleteFunc(files, func(file reachedFile) bool { return !slices.Contains(touched, q.rel(file.Path)) })
	}
	return files, err
}

// trackedMarks lists the marked files that git's index holds.
func (f *reachFinder) trackedMarks(memo effect.Memo, repo *git.Repo) ([]string, error) {
	stamp := effect.Recall(memo, "index", repo.Dir, func() file.Stamp { return file.StampOf(filepath.Join(repo.Dir, "index")) })
	f.mu.Lock()
	marked, current := f.tracked, stamp == f.stamp
	f.mu.Unlock()
	if stamp == (file.Stamp{}) {
		return nil, nil
	} else if current {
		return marked, nil
	} else if !repo.IndexKnown() {
		return nil, errors.New("git's index cannot be read")
	}
	marked = nil
	for name := range repo.TrackedUnder("") {
		if path := repo.Top + file.Sep + filepath.FromSlash(name); f.Mark(path) {
			marked = append(marked, path)
		}
	}
	if stamp.Settled() {
		f.mu.Lock()
		f.stamp, f.tracked = stamp, marked
		f.mu.Unlock()
	}
	return marked, nil
}

// Matches reports whether the query's search, if it has one, may print a line of a file.
func (q *reachQuery) Matches(path string) bool {
	if q.Search == nil {
		return true
	} else if !q.parsed {
		q.pattern, q.parsed = program.CompileSearch(q.Search), true
	}
	if q.pattern == nil {
		return true
	}
	data, _, err := file.ReadBytes(path, maxSearched)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission)
	}
	// Tools differ on byte order marks, on \r and on what a character outside ASCII is.
	for _, text := range slices.Compact([]string{string(data), file.Decode(data)}) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == 0 }) {
			if q.pattern.MatchString(line) || strings.HasSuffix(line, "\r") && q.pattern.MatchString(line[:len(line)-1]) {
				return true
			}
		}
		// An empty line prints nothing, but its context does.
		if q.pattern.MatchString("") && (strings.Contains(text, "\n\n") || strings.HasPrefix(text, "\n")) {
			return true
		}
	}
	return false
}

// isOddName reports whether a file's name could turn into a flag or another path when
// a list of names is split at blanks.
func isOddName(path string) bool {
	if strings.HasPrefix(filepath.Base(path), "-") {
		return true
	}
	for i := 0; i < len(path)-1; i++ {
		if c := path[i]; (c == ' ' || c == '\t' || c == '\n') && strings.IndexByte(`/.-"'\*?[`, path[i+1]) >= 0 && !strings.HasPrefix(path[i+1:], "- ") {
			return true
		}
	}
	return false
}
