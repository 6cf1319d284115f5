package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// source turns the system's events into a signal that a new scan is due. Only
// wake may be called without the Watcher's lock.
type source struct {
	woken   chan struct{}
	system  *fsnotify.Watcher // nil until there is something to watch
	watched map[string]fs.FileInfo
	add     func(*fsnotify.Watcher, string) error
	closed  bool
	// opensEntries is set where watching a folder opens everything in it, as on
	// macOS. For the home directory that raises privacy prompts, so polled takes
	// over from the system in all folders but trees and Gatepost's own.
	opensEntries bool
	polled       poller

	mu            sync.Mutex // shared with the goroutine that reads events
	names, inTree map[string]bool
	written       map[string]bool
}

func newSource() *source {
	return &source{
		woken: make(chan struct{}, 1), watched: map[string]fs.FileInfo{}, add: (*fsnotify.Watcher).Add, written: map[string]bool{},
		opensEntries: runtime.GOOS == "darwin",
	}
}

func (s *source) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *source) takeWritten() (written map[string]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	written, s.written = s.written, map[string]bool{}
	return written
}

// follow watches exactly the folders that a scan found. It reports whether a watch is
// new, and why any is missing.
func (s *source) follow(pass *scan) (added bool, err error) {
	s.mu.Lock()
	s.names, s.inTree = pass.names, pass.inTree
	s.mu.Unlock()
	if s.closed {
		return false, nil
	}
	if s.opensEntries {
		added = s.polled.follow(pass.takeForeignFolders(), s.wake)
	}
	if s.system == nil && len(pass.folders) == 0 {
		return added, nil
	}
	if s.system == nil {
		s.system, err = fsnotify.NewWatcher()
		if err != nil {
			return false, err
		}
		go s.read(s.system)
	}
	live := map[string]bool{}
	for _, dir := range s.system.WatchList() {
		live[dir] = true
	}
	for dir, info := range s.watched {
		if now := pass.folders[dir]; !live[dir] || now == nil || !os.SameFile(info, now) {
			_ = s.system.Remove(dir) // it may have gone with its folder
			delete(s.watched, dir)
		}
	}
	for dir, info := range pass.folders {
		if s.watched[dir] != nil {
			continue
		}
		switch failure := s.add(s.system, dir); {
		case failure == nil:
			s.watched[dir] = info
			added = true
		case errors.Is(failure, fs.ErrNotExist):
			added = true // gone since the scan, so scan again
		case err == nil || exhausted(failure):
			err = failure
		}
	}
	return added, err
}

func (s *source) read(system *fsnotify.Watcher) {
	for {
		select {
		case event, ok := <-system.Events:
			if !ok {
				return
			}
			s.note(filepath.Clean(event.Name), event.Has(fsnotify.Write))
		case _, ok := <-system.Errors:
			if !ok {
				return
			}
			s.wake() // events were lost, which a scan makes up for
		}
	}
}

func (s *source) note(path string, write bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.names[path] || s.inTree[filepath.Dir(path)] {
		if write {
			s.written[path] = true
		}
		s.wake()
	}
}

func (s *source) close() {
	s.closed = true
	s.polled.follow(nil, nil)
	if s.system != nil {
		_ = s.system.Close()
	}
}

func exhausted(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// cause words a failure to watch. The system's own words for running out of
// watches speak of disk space.
func cause(err error) string {
	if exhausted(err) {
		return "the system has no file watches left"
	}
	return err.Error()
}
