// Package disk reads bytes and file times with as few system calls as the
// platform allows. It is for formats that are not text; people's files go
// through textfile.
package disk

import (
	"errors"
	"io/fs"
	"syscall"
)

// Errors of Read.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("file too large")
)

// Stat is what the system records about a file. Times are Unix nanoseconds.
// Windows has neither Changed nor Inode, and leaves them zero.
type Stat struct {
	Mode     fs.FileMode // permissions and ModeDir, ModeSymlink or ModeIrregular
	Size     int64
	Modified int64
	Changed  int64 // of the inode: a program cannot set it
	Inode    uint64
}

// Missing reports whether err says that nothing is at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readable(st Stat, limit int64) error {
	switch {
	case !st.Mode.IsRegular():
		return ErrNotRegular
	case st.Size > limit:
		return ErrTooLarge
	}
	return nil
}
