package watch

import (
	"io/fs"
	"sync"
	"time"

	"gatepost/workspace/file"
)

// poller looks at a few paths every pollInterval, without opening them or their
// folders. The zero value looks at none.
type poller struct {
	mu    sync.Mutex
	seen  map[string]entryState
	timer *time.Timer // nil while there are no paths
}

// entryState is what changes when a file does, or when a folder is replaced.
type entryState struct {
	kind  fs.FileMode
	inode uint64
	stamp file.Stamp // zero for a folder
}

func entryStateOf(path string) entryState {
	st, err := file.Lstat(path)
	if err != nil {
		return entryState{}
	}
	now := entryState{kind: st.Mode.Type(), inode: st.Inode}
	if now.kind&(fs.ModeDir|fs.ModeSymlink) == 0 {
		now.stamp = file.StampOf(path)
	}
	return now
}

// follow replaces the paths, and reports whether one is new. changed must return at once.
func (p *poller) follow(paths []string, changed func()) (added bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := make(map[string]entryState, len(paths))
	for _, path := range paths {
		before, known := p.seen[path]
		if !known {
			before, added = entryStateOf(path), true
		}
		seen[path] = before
	}
	p.seen = seen
	if p.timer == nil && len(paths) > 0 {
		p.timer = time.AfterFunc(pollInterval, func() { p.look(changed) })
	}
	return added
}

func (p *poller) look(changed func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.seen) == 0 {
		p.timer = nil
		return
	}
	for path, before := range p.seen {
		if now := entryStateOf(path); now != before {
			p.seen[path] = now
			changed()
		}
	}
	p.timer.Reset(pollInterval)
}
