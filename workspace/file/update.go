package file

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// MaxStored is the size of the largest file that Update changes, in bytes.
const MaxStored = 256 << 20

// Change turns a file's content into its next. old is nil when there is no
// file. Returning old unchanged writes nothing; returning nil removes the file.
type Change func(old []byte) ([]byte, error)

// Update applies change under the file's lock, and returns once the result is
// on disk. A crash, a full disk or another writer leaves the old content or the
// new, never a mix. It writes through links and keeps an existing file's mode.
// A new file gets perm, and missing folders are as private as perm is.
func Update(path string, perm fs.FileMode, change Change) error {
	real, err := filepath.Abs(path)
	if err == nil {
		real, err = Real(real)
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return update(real, perm, true, change)
}

// UpdateCache is Update for Gatepost's own caches and counters: private, not
// synced, and blind to a link at path. A power cut may leave the file empty.
func UpdateCache(path string, change Change) error { return update(path, 0o600, false, change) }

// WriteCache replaces such a file without reading it first.
func WriteCache(path string, data []byte) error {
	unlock, err := lock(path, 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	return replace(path, data, 0o600, false)
}

func update(path string, perm fs.FileMode, synced bool, change Change) error {
	unlock, err := lock(path, perm)
	if err != nil {
		return err
	}
	defer unlock()
	old, _, err := ReadBytes(path, MaxStored)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(bytes.Clone(old))
	switch {
	case err != nil:
		return err
	case data == nil && old != nil:
		return Remove(path)
	case data == nil, old != nil && bytes.Equal(data, old):
		return nil
	}
	return replace(path, data, perm, synced)
}

// replace writes data to a temporary file and renames it to path. The caller
// holds the lock, so one temporary name is enough and killed writers leave no pile.
func replace(path string, data []byte, perm fs.FileMode, synced bool) (err error) {
	temp := sibling(path, ".tmp")
	defer func() {
		if err != nil {
			_ = os.Remove(temp)
			err = cannotSave(path, err)
		}
	}()
	var existing fs.FileInfo
	if synced {
		existing, _ = os.Stat(path)
	}
	if existing != nil {
		perm = existing.Mode().Perm()
		if perm&0o222 == 0 {
			return errors.New("the file is read-only")
		}
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	f, err := os.OpenFile(temp, flags, perm)
	if errors.Is(err, fs.ErrExist) && os.Remove(temp) == nil {
		f, err = os.OpenFile(temp, flags, perm)
	}
	if err != nil {
		return err
	}
	if existing != nil {
		// File systems without owners or modes refuse both; the umask only narrows.
		keepOwner(f, existing)
		_ = f.Chmod(perm)
	}
	_, err = f.Write(data)
	if err == nil && synced {
		err = f.Sync()
	}
	closeErr := f.Close()
	if err == nil {
		err = closeErr
	}
	if err == nil {
		err = Rename(temp, path)
	}
	if err == nil && synced && !onWindows {
		syncDir(filepath.Dir(path))
	}
	return err
}

// Rename is os.Rename, once no other process is in its way.
func Rename(from, to string) error { return whenFree(func() error { return os.Rename(from, to) }) }

// Remove is os.Remove, once no other process is in its way.
func Remove(path string) error { return whenFree(func() error { return os.Remove(path) }) }

// syncDir makes a rename last, where the file system can do that.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		d.Close()
	}
}

// sibling names a hidden file beside path.
func sibling(path, suffix string) string {
	dir, name := filepath.Split(path)
	return dir + "." + name + suffix
}

// cannotSave names the file the user knows, not its lock or temporary copy.
func cannotSave(path string, err error) error {
	return fmt.Errorf("cannot save %s: %w", path, Cause(err))
}
