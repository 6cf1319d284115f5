//go:build unix

package file

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Lstat describes path, without following a final link.
func Lstat(path string) (Stat, error) {
	var st unix.Stat_t
	if err := retryStat(func() error { return unix.Lstat(path, &st) }); err != nil {
		return Stat{}, err
	}
	return convert(&st), nil
}

// OpenDir opens a directory for listing, and fails on anything else.
func OpenDir(path string) (*os.File, error) {
	var fd int
	err := retryStat(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil // os.Open would set up the poller
}

// Searchable reports whether this user may search (or run) path.
func Searchable(path string) bool {
	return retryStat(func() error { return unix.Access(path, unix.X_OK) }) == nil
}

func retryStat(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func convert(st *unix.Stat_t) Stat {
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Stat{Mode: mode, Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Inode: st.Ino}
}
