// Package watch reports changes to files and folders in debounced batches.
//
// An event from the system only prompts a new scan of the targets; what is
// reported is how they differ from the last scan. So saves by rename, links and
// folders that come and go need no handling of their own, and polling is the
// same scan on a timer.
package watch

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// Debounce is the quiet time that ends a batch.
	Debounce = 80 * time.Millisecond
	// MaxProjects is how many project folders are watched at once.
	MaxProjects = 16

	maxDelay     = 2 * time.Second // for a batch whose events never pause
	pollInterval = time.Second
)

// Targets are absolute, clean paths. They need not exist, and may hold links.
type Targets struct {
	Files []string
	Trees []string // folders, with all that is below them
}

// Options holds a Watcher's callbacks. They are called one at a time from its
// own goroutine, may call any method but Close, and may be nil.
type Options struct {
	// Changed gets sorted paths, spelled as the targets are.
	Changed func(paths []string)
	// Notice gets a sentence for the user, once, when watching falls short.
	Notice func(text string)
}

// Watcher is safe for concurrent use.
type Watcher struct {
	options    Options
	source     *source
	stop, done chan struct{}
	closeOnce  sync.Once

	mu       sync.Mutex
	global   Targets
	projects []project // the most recently set last
	states   map[target]state
	changed  map[string]bool // not yet delivered
	notices  []string        // not yet delivered
	noticed  map[string]bool
	polling  bool
}

type project struct {
	root string
	Targets
}

// New starts a Watcher with no targets. It must be closed.
func New(options Options) *Watcher {
	w := &Watcher{
		options: options, source: newSource(), stop: make(chan struct{}), done: make(chan struct{}),
		changed: map[string]bool{}, noticed: map[string]bool{},
	}
	go w.run()
	return w
}

// Set replaces the targets that belong to no project. Every change made after it
// returns is reported.
func (w *Watcher) Set(targets Targets) {
	w.update(func() { w.global = targets })
}

// SetProject is Set for the project at a real root. Past MaxProjects, the one
// that was set longest ago is dropped.
func (w *Watcher) SetProject(root string, targets Targets) {
	w.update(func() {
		w.forget(root)
		w.projects = append(w.projects, project{root, targets})
		if len(w.projects) > MaxProjects {
			w.notice(fmt.Sprintf("Gatepost watches %d project folders at most. Changes in %s still apply, but are not announced.", MaxProjects, w.projects[0].root))
			w.projects = slices.Delete(w.projects, 0, 1)
		}
	})
}

// Drop stops watching a project.
func (w *Watcher) Drop(root string) {
	w.update(func() { w.forget(root) })
}

// Close stops the Watcher. No callback runs after it returns.
func (w *Watcher) Close() {
	w.closeOnce.Do(func() {
		close(w.stop)
		<-w.done
		w.mu.Lock()
		defer w.mu.Unlock()
		w.source.close()
	})
}

func (w *Watcher) forget(root string) {
	w.projects = slices.DeleteFunc(w.projects, func(p project) bool { return p.root == root })
}

func (w *Watcher) notice(text string) {
	if !w.noticed[text] {
		w.noticed[text] = true
		w.notices = append(w.notices, text)
	}
}

func (w *Watcher) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	w.refresh()
	if len(w.changed)+len(w.notices) > 0 || w.polling {
		w.source.wake()
	}
}

// refresh scans the targets and moves the system's watches to where they now
// are. It reports whether anything had changed.
func (w *Watcher) refresh() (changed bool) {
	// What happened in a folder before its watch began shows in the next scan.
	for range 3 {
		pass := newScan()
		pass.add("", w.global)
		for _, p := range w.projects {
			pass.add(p.root, p.Targets)
		}
		written := w.source.takeWritten()
		for t, now := range pass.states {
			if before, ok := w.states[t]; ok {
				changed = now.differences(before, written, w.changed) || changed
			}
		}
		w.states = pass.states
		for _, tree := range pass.cut {
			w.notice(fmt.Sprintf("Gatepost watches only the first %d entries and %d levels of %s.", maxEntries, maxLevels, tree))
		}
		added, err := w.source.follow(pass)
		w.polling = err != nil
		if w.polling {
			w.notice(fmt.Sprintf("Gatepost checks for changed files every second, because it cannot watch them: %s.", cause(err)))
		}
		if !added {
			return changed
		}
	}
	w.source.wake()
	return changed
}

func (w *Watcher) run() {
	defer close(w.done)
	timer := time.NewTimer(0)
	timer.Stop()
	var opened time.Time // when the batch began; zero between batches
	for {
		select {
		case <-w.stop:
			return
		case <-w.source.woken:
			if opened.IsZero() {
				opened = time.Now()
			}
			timer.Reset(min(Debounce, maxDelay-time.Since(opened)))
			continue
		case <-timer.C:
		}
		w.mu.Lock()
		changed := w.refresh()
		polling := w.polling
		w.mu.Unlock()
		if opened.IsZero() {
			opened = time.Now()
		}
		// Without events, quiet is a scan that finds nothing new.
		if polling && changed && time.Since(opened) < maxDelay {
			timer.Reset(Debounce)
			continue
		}
		w.deliver()
		opened = time.Time{}
		if polling {
			timer.Reset(pollInterval)
		}
	}
}

func (w *Watcher) deliver() {
	w.mu.Lock()
	paths, notices := slices.Sorted(maps.Keys(w.changed)), w.notices
	w.changed, w.notices = map[string]bool{}, nil
	w.mu.Unlock()
	for _, text := range notices {
		if w.options.Notice != nil {
			w.options.Notice(text)
		}
	}
	if len(paths) > 0 && w.options.Changed != nil {
		w.options.Changed(paths)
	}
}
