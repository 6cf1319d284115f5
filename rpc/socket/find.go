package socket

import (
	"errors"
	"hash/fnv"
	"os"
	"slices"
	"strconv"

	"gatepost/rpc/gate"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// Held reports whether a window that holds dir is open.
func Held(dirs file.Dirs, dir string) bool {
	windows := registryOf(dirs)
	entries, _ := windows.read() // a list that cannot be read leads hooks to no window either
	return slices.ContainsFunc(windows.candidates(entries, dir, &gate.Caller{}), func(e entry) bool {
		c, err := dial(windows.path(e.window, socketName))
		if err == nil {
			c.Close()
		}
		return !errors.Is(err, errStale)
	})
}

// candidates returns the windows that hold dir, best first: the one that has
// the session, then the deepest root, then the last focused.
func (r registry) candidates(entries []entry, dir string, caller *gate.Caller) []entry {
	dir, err := file.Real(dir)
	if err != nil {
		return nil
	}
	found := holding(entries, dir)
	if len(found) == 0 {
		if repo := git.Find(dir); repo != nil && repo.Kind == git.Worktree {
			found = holding(entries, repo.MainTop())
		}
	}
	if len(found) < 2 {
		return found
	}
	slices.SortStableFunc(found, func(a, b entry) int { return len(b.root) - len(a.root) })
	mark := sessionMark(caller)
	for i, e := range found {
		if _, err := os.Lstat(r.path(e.window, mark)); err == nil {
			return slices.Insert(slices.Delete(found, i, i+1), 0, e)
		}
	}
	return found
}

func holding(entries []entry, dir string) []entry {
	var found []entry
	for _, e := range entries {
		if file.Within(e.root, dir) {
			found = append(found, e)
		}
	}
	return found
}

// sessionMark names the file that ties the caller's session to a window.
func sessionMark(caller *gate.Caller) string {
	hash := fnv.New64a()
	hash.Write([]byte(caller.Agent + "\x00" + caller.Session))
	return "session-" + strconv.FormatUint(hash.Sum64(), 36)
}
