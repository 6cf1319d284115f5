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
		held, err := l.TryLock()
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(filepath.Dir(name), folderMode(perm))
			if err == nil {
				held, err = l.TryLock()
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
			return func() {
				_ = os.Remove(name)
				_ = l.Unlock()
			}, nil
		}
		_ = l.Unlock() // the last holder removed this one
	}
}

// folderMode lets whoever may read a file of mode perm search its folder.
func folderMode(perm fs.FileMode) fs.FileMode { return perm | (perm&0o444)>>2 }

func waitForLock(l *flock.Flock) error {
	done := make(chan error, 1)
	go func() { done <- l.Lock() }()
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
