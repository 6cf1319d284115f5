package server

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"gatepost/rpc/wire"
	"gatepost/watch"
)

const (
	// maxVisited is how many folders beyond the roots are followed, after the editor asked about them.
	maxVisited = 8
	// remoteCheck is how often https instructions are checked for age.
	remoteCheck = time.Minute
)

// disk follows the files that are in force. Verdicts do not depend on it: the
// workspace checks its files by itself.
type disk struct {
	stale chan struct{} // holds a token while a new survey is due

	// Only openDisk and then followDisk touch these.
	watcher *watch.Watcher
	watched []string

	mu      sync.Mutex
	seen    *survey
	visited []string
}

func (d *disk) rescan() { signal(d.stale) }

func (d *disk) latest() *survey {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

// visit has dir followed like a root, until maxVisited later ones displace it.
func (d *disk) visit(dir string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.seen.places[dir] == nil && !slices.Contains(d.visited, dir) {
		d.visited = append(d.visited[max(0, len(d.visited)-maxVisited+1):], dir)
		d.rescan()
	}
}

// openDisk takes the first survey, so that any later change is reported.
func (s *server) openDisk() {
	s.disk.watcher = watch.New(watch.Options{Changed: func([]string) { s.reloaded() }, Notice: s.warn})
	s.disk.seen = &survey{}
	s.guard(func() { s.resurvey() })
}

// reloaded is for when settings or trust may have changed on disk.
func (s *server) reloaded() {
	s.ws.Invalidate()
	s.control.Reloaded()
	s.disk.rescan()
}

func (s *server) followDisk() {
	defer s.disk.watcher.Close()
	for {
		select {
		case <-s.disk.stale:
			s.guard(s.reload)
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *server) reload() {
	if change := s.changes(s.resurvey()); len(change.Kinds) > 0 {
		s.notify(wire.MethodDidReload, change)
		if slices.Contains(change.Kinds, kindSettings) {
			go s.guard(s.fetchRemote)
		}
	}
	s.offerReviews()
	s.statusChanged()
	signal(s.buffers.stale)
}

// resurvey looks at the disk, and watches whatever can change what it saw.
func (s *server) resurvey() (before, now *survey) {
	d := &s.disk
	dirs := s.surveyedRoots()
	d.mu.Lock()
	before = d.seen
	dirs = slices.Concat(dirs, d.visited)
	d.mu.Unlock()

	now = s.survey(dirs)
	d.mu.Lock()
	d.seen = now
	d.mu.Unlock()

	files := s.ws.Watched(dirs...)
	if slices.Equal(files, d.watched) && reflect.DeepEqual(before.targets, now.targets) {
		return before, now
	}
	d.watched = files
	d.watcher.Set(watch.Targets{Files: files})
	for top := range before.targets {
		if _, kept := now.targets[top]; !kept {
			d.watcher.Drop(top)
		}
	}
	for top, targets := range now.targets {
		d.watcher.SetProject(top, targets)
	}
	// A new target may have changed between the survey and the watch.
	s.ws.Invalidate()
	d.rescan()
	return before, now
}

func (s *server) refreshRemote() {
	s.fetchRemote()
	for s.pause(remoteCheck) {
		s.fetchRemote()
	}
}

func (s *server) fetchRemote() {
	if len(s.ws.At("").Settings.Instructions) > 0 {
		_, _ = s.library.Refresh(s.ctx) // a failure keeps the last copy, and shows among the problems
		s.disk.rescan()
	}
}
