package effect

import (
	"os"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Memo keeps what has been seen of the disk, for calls that had all arrived
// before it was made: none of them gets a view older than itself. A nil Memo
// keeps nothing. It is not safe for concurrent use.
type Memo map[memoKey]any

type memoKey struct{ question, about string }

// Recall returns the answer to a question about a path, and looks only the first time.
func Recall[T any](m Memo, question, about string, look func() T) T {
	if m == nil {
		return look()
	}
	key := memoKey{question, about}
	if answer, ok := m[key]; ok {
		return answer.(T)
	}
	answer := look()
	m[key] = answer
	return answer
}

type resolved struct {
	real string
	err  error
}

// Real is paths.Real.
func (m Memo) Real(path string) (string, error) {
	r := Recall(m, "real", path, func() (r resolved) {
		r.real, r.err = file.Real(path)
		return r
	})
	return r.real, r.err
}

// Repo is gitdir.Find.
func (m Memo) Repo(realDir string) *git.Repo {
	return Recall(m, "repo", realDir, func() *git.Repo { return git.Find(realDir) })
}

// Stat reports whether anything is at a path, a dangling link included, and
// whether it leads to a directory.
func (m Memo) Stat(path string) (exists, isDir bool) {
	found := Recall(m, "stat", path, func() [2]bool {
		info, err := os.Lstat(path)
		if err == nil && info.Mode()&os.ModeSymlink != 0 {
			info, err := os.Stat(path)
			return [2]bool{true, err == nil && info.IsDir()}
		}
		return [2]bool{err == nil, err == nil && info.IsDir()}
	})
	return found[0], found[1]
}
