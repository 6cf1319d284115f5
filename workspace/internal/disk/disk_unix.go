//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Lstat describes path, without following a final link.
func Lstat(path string) (Stat, error) {
	var st unix.Stat_t
	if err := retry(func() error { return unix.Lstat(path, &st) }); err != nil {
		return Stat{}, err
	}
	return convert(&st), nil
}

// Read returns a regular file of at most limit bytes. It follows links and
// never waits for a FIFO.
func Read(path string, limit int64) ([]byte, Stat, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, Stat{}, err
	}
	defer unix.Close(fd)
	var raw unix.Stat_t
	if err := retry(func() error { return unix.Fstat(fd, &raw) }); err != nil {
		return nil, Stat{}, err
	}
	st := convert(&raw)
	if err := readable(st, limit); err != nil {
		return nil, st, err
	}
	data := make([]byte, st.Size)
	for done := 0; done < len(data); {
		var n int
		if err := retry(func() (err error) { n, err = unix.Read(fd, data[done:]); return err }); err != nil {
			return nil, st, err
		}
		if n == 0 {
			return data[:done], st, nil
		}
		done += n
	}
	return data, st, nil
}

// OpenDir opens a directory for listing, and fails on anything else.
func OpenDir(path string) (*os.File, error) {
	var fd int
	err := retry(func() (err error) {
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
	return retry(func() error { return unix.Access(path, unix.X_OK) }) == nil
}

func retry(call func() error) error {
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
