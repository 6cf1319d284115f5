package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// patience is how long one holder may keep a lock before a waiter gives up.
const patience = 10 * time.Second

// lock removes its lock file on release, so that no folder is littered.
func lock(path string, perm fs.FileMode) (unlock func(), err error) {
	name := sibling(path, ".lock")
	for {
		l := flock.New(name)
		held, err := l.TryLock()
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(filepath.Dir(name), perm|perm&0o444>>2)
			if err == nil {
				held, err = l.TryLock()
			}
		}
		if err == nil && !held {
			err = wait(l)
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

func wait(l *flock.Flock) error {
	done := make(chan error, 1)
	go func() { done <- l.Lock() }()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		go func() {
			<-done
			_ = l.Unlock()
		}()
		return errors.New("another process has held its lock for " + patience.String())
	}
}
