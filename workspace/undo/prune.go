package undo

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatepost/workspace/file"
)

const (
	// writingTime is how long a file may be in the store before a record names it.
	writingTime = 30 * time.Second
	// abandonedAfter is when a call whose end nobody reported is taken to have ended.
	abandonedAfter = 12 * time.Hour
)

// Size returns the bytes that the store takes.
func Size(dirs file.Dirs) (bytes int64) {
	walkFiles(Dir(dirs), func(_ string, info fs.FileInfo) { bytes += info.Size() })
	return bytes
}

// walkFiles visits the files below dir. It passes over what it cannot read.
func walkFiles(dir string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			visit(path, info)
		}
		return nil
	})
}

func (s *Store) usageFile() string { return filepath.Join(s.dir, "usage") }

// usage estimates Size without a walk: the size after the last Prune, and the larger saves since.
func (s *Store) usage() int64 {
	text, _ := file.ReadText(s.usageFile(), 64) // without it, the store is new
	bytes, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return bytes
}

func (s *Store) addUsage(bytes int64) { s.setUsage(s.usage() + bytes) }

func (s *Store) setUsage(bytes int64) {
	_ = file.WriteCache(s.usageFile(), []byte(strconv.FormatInt(bytes, 10)+"\n")) // the next Prune counts again
}

// NearlyFull reports cheaply whether Prune should run before its usual time.
func (s *Store) NearlyFull() bool { return s.usage() > s.limits.TotalBytes/10*9 }

// holder is a file of the store that names objects.
type holder struct {
	path    string
	size    int64
	time    time.Time
	objects []string
	call    *Call // nil for a listing
}

// Prune drops the calls that are older than the limit, then the oldest until the
// store is well within its size, and the content that only they needed. It keeps
// what is running, and the newest turn of each session that is live. It reads the
// whole store, so it must not run while a call waits.
func (s *Store) Prune(ctx context.Context, now time.Time, live func(session string) bool) {
	for _, record := range s.runningRecords("") {
		if call, _, err := readRunning(record); err == nil && now.Sub(call.Started) > abandonedAfter && !live(call.Session) {
			_, _ = s.end(ctx, record, false) // if that fails, it goes with its age
		}
	}
	// Content passes from listings to running calls to ended ones, so in this order none is missed.
	listings := readHolders(filepath.Join(s.dir, "listings"))
	running := readHolders(filepath.Join(s.dir, "running"))
	ended := readHolders(filepath.Join(s.dir, "calls"))
	keep := inRunningTurn(ended, live)

	objects := map[string]fs.FileInfo{}
	walkFiles(filepath.Join(s.dir, "objects"), func(path string, info fs.FileInfo) { objects[path] = info })
	uses := map[string]int{}
	var total int64
	count := func(h *holder, by int) {
		total += int64(by) * h.size
		for _, id := range h.objects {
			path := s.objectPath(id)
			wasUsed := uses[path] > 0
			uses[path] += by
			if info := objects[path]; info != nil && wasUsed != (uses[path] > 0) {
				total += int64(by) * info.Size()
			}
		}
	}
	for _, h := range slices.Concat(listings, running, ended) {
		count(h, 1)
	}

	droppable := slices.Concat(listings, ended)
	slices.SortFunc(droppable, func(a, b *holder) int { return a.time.Compare(b.time) })
	for _, h := range droppable {
		inUse := h.call == nil && now.Sub(h.time) < writingTime || h.call != nil && keep(h.call)
		if !inUse && (now.Sub(h.time) > s.limits.Age || total > s.limits.TotalBytes/4*3) && os.Remove(h.path) == nil {
			count(h, -1)
			_ = os.Remove(filepath.Dir(h.path)) // only if it is empty
		}
	}
	for _, h := range running {
		if now.Sub(h.time) > max(s.limits.Age, 2*abandonedAfter) && !isRunning(h.path, live) && os.Remove(h.path) == nil {
			count(h, -1)
		}
	}
	for path := range objects {
		// A save that uses an object again gives it a new time.
		if info, err := os.Lstat(path); err == nil && uses[path] == 0 && now.Sub(info.ModTime()) > writingTime {
			_ = os.Remove(path)
		}
	}
	walkFiles(s.dir, func(path string, info fs.FileInfo) {
		if isTemp(path) && now.Sub(info.ModTime()) > time.Hour {
			_ = os.Remove(path)
		}
	})
	s.setUsage(total)
}

// inRunningTurn returns the test for a call of a live session's newest turn.
func inRunningTurn(ended []*holder, live func(session string) bool) func(*Call) bool {
	newest := map[string]*Call{}
	for _, h := range ended {
		if h.call == nil || h.call.Session == "" {
			continue
		}
		if known := newest[h.call.Session]; known == nil || h.call.Started.After(known.Started) {
			newest[h.call.Session] = h.call
		}
	}
	return func(call *Call) bool {
		return call.Session != "" && call.Turn == newest[call.Session].Turn && live(call.Session)
	}
}

// isRunning reports whether a file among the running records belongs to a call that must be kept.
func isRunning(path string, live func(session string) bool) bool {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	call, _, err := readRunning(filepath.Join(filepath.Dir(path), name))
	return err == nil && (live(call.Session) || time.Since(call.Started) < abandonedAfter)
}

// readHolders reads the files below one of the store's folders. One that is damaged names no object.
func readHolders(dir string) (holders []*holder) {
	walkFiles(dir, func(path string, info fs.FileInfo) {
		if isTemp(path) {
			return
		}
		h := &holder{path: path, size: info.Size(), time: info.ModTime()}
		use := func(c content) {
			if c.place == inStore {
				h.objects = append(h.objects, c.id)
			}
		}
		files := &listing{}
		switch folder := filepath.Base(dir); {
		case folder == "calls":
			h.call, _ = readCall(path)
		case strings.HasPrefix(filepath.Ext(path), indexSuffix):
		case folder == "listings" || strings.HasPrefix(filepath.Ext(path), ".tree"):
			files, _ = readListing(path)
		case filepath.Ext(path) == "":
			if _, shot, err := readRunning(path); err == nil {
				files = shot.named
			}
		}
		files.walk(func(_ string, n *node) { use(n.content) })
		if h.call != nil {
			h.time = h.call.Ended
			for _, change := range h.call.Changes {
				use(change.Before.content)
				use(change.After.content)
			}
		}
		holders = append(holders, h)
	})
	return holders
}
