package file

import (
	"errors"
	"io/fs"
	"syscall"
)

// This file examines files and directories with as few system calls as the
// platform allows.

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
