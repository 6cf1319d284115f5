package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockTimeout is how long one holder may keep a lock before a waiter gives up.
const lockTimeout = 10 * time.Second

// lock takes the exclusive lock of path, making its folder if need be. Unlocking
// removes the lock file.
func lock(path string, perm fs.FileMode) (unlock func(), err error) {
	name := sibling(path, ".lock")
	for {
		l := flock.New(name)
		held, err := tryLock(l)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(filepath.Dir(name), folderMode(perm))
			if err == nil {
				held, err = tryLock(l)
			}
		}
		if err == nil && !held {
			err = waitForLock(l)
		}
		if err != nil {
			return nil, cannotSave(path, err)
		}
		mine, err := l.Stat()
		if err != nil {
			_ = l.Unlock()
			return nil, cannotSave(path, err)
		}
		if current, err := os.Stat(name); err == nil && os.SameFile(mine, current) {
			return func() { release(l) }, nil
		}
		_ = l.Unlock() // the last holder removed this one
	}
}

func tryLock(l *flock.Flock) (held bool, err error) {
	err = whenFree(func() error {
		held, err = l.TryLock()
		return err
	})
	return held, err
}

// release unlocks a lock file and removes it.
func release(l *flock.Flock) {
	if onWindows {
		// Windows removes no open file. So this one stays only if another process
		// has opened it, and that one removes it in turn.
		_ = l.Unlock()
		_ = os.Remove(l.Path())
		return
	}
	_ = os.Remove(l.Path())
	_ = l.Unlock()
}

// folderMode lets whoever may read a file of mode perm search its folder.
func folderMode(perm fs.FileMode) fs.FileMode { return perm | (perm&0o444)>>2 }

func waitForLock(l *flock.Flock) error {
	done := make(chan error, 1)
	go func() { done <- whenFree(l.Lock) }()
	select {
	case err := <-done:
		return err
	case <-time.After(lockTimeout):
		go func() {
			<-done
			_ = l.Unlock()
		}()
		return errors.New("another process has held its lock for " + lockTimeout.String())
	}
}
