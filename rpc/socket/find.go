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

// AnyRoot is the root that a window announces to serve every project that no other window holds.
const AnyRoot = "*"

// Held reports whether a window that serves dir is open.
func Held(dirs file.Dirs, dir string) bool {
	windows := registryOf(dirs)
	entries, _ := windows.read() // a list that cannot be read leads hooks to no window either
	return slices.ContainsFunc(windows.candidates(entries, dir, &gate.Caller{}), func(e entry) bool { return windows.listens(e.window) })
}

// candidates returns the windows that serve dir, best first. Those that hold it
// come before those for any root, and all that the user can reach before the rest.
func (r registry) candidates(entries []entry, dir string, caller *gate.Caller) []entry {
	dir, err := file.Real(dir)
	if err != nil {
		return nil
	}
	holders := holding(entries, dir)
	if len(holders) == 0 {
		if repo := git.Find(dir); repo != nil && repo.Kind == git.Worktree {
			holders = holding(entries, repo.MainTop())
		}
	}
	inboxes := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.root != AnyRoot })
	found := slices.Concat(r.ranked(holders, caller), r.ranked(inboxes, caller))
	if len(found) < 2 {
		return found
	}
	var reachable, unreachable []entry
	for _, e := range found {
		if r.has(e.window, unreachableName) {
			unreachable = append(unreachable, e)
		} else {
			reachable = append(reachable, e)
		}
	}
	return append(reachable, unreachable...)
}

// ranked puts first the window that has the session, then the deepest root, then the last focused.
func (r registry) ranked(found []entry, caller *gate.Caller) []entry {
	if len(found) < 2 {
		return found
	}
	slices.SortStableFunc(found, func(a, b entry) int { return len(b.root) - len(a.root) })
	mark := sessionMark(caller)
	for i, e := range found {
		if r.has(e.window, mark) {
			return slices.Insert(slices.Delete(found, i, i+1), 0, e)
		}
	}
	return found
}

// find returns the windows to try for a caller, best first.
func (r registry) find(dirs file.Dirs, caller *gate.Caller) ([]entry, error) {
	entries, err := r.read()
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		entries = r.candidates(entries, gate.Home(dirs, caller), caller)
	}
	if name := os.Getenv(windowVariable); name != "" && isWindowName(name) {
		entries = append([]entry{{window: name}}, entries...)
	}
	return entries, nil
}

// superseded reports whether the user cannot reach a window, and the caller now has one that they can.
func (r registry) superseded(window string, dirs file.Dirs, caller *gate.Caller) bool {
	if !r.has(window, unreachableName) {
		return false
	}
	entries, _ := r.find(dirs, caller) // without a list, the call stays where it is
	return slices.ContainsFunc(entries, func(e entry) bool { return !r.has(e.window, unreachableName) && r.listens(e.window) })
}

func (r registry) listens(window string) bool {
	c, err := dial(r.path(window, socketName))
	if err == nil {
		c.Close()
	}
	return !errors.Is(err, errStale)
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
