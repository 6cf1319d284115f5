//go:build unix

package file

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// StampOf returns the stamp of the file that path leads to.
func StampOf(path string) Stamp {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return Stamp{}
	}
	return stampOf(&st)
}

func stampOf(st *unix.Stat_t) Stamp {
	return Stamp{uint64(st.Dev), st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()} //nolint:unconvert // Dev is narrower on macOS
}

// readBytes avoids os.File, which spends more system calls on its poller than
// the reading takes.
func readBytes(path string, limit int64) ([]byte, Stamp, error) {
	fd, err := retry(func() (int, error) {
		return unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	})
	if err != nil {
		return nil, Stamp{}, err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, Stamp{}, err
	}
	stamp := stampOf(&st)
	if st.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, stamp, ErrNotRegular
	}
	if st.Size > limit {
		return nil, stamp, tooLarge(limit)
	}
	data := make([]byte, 0, st.Size+1)
	for {
		n, err := retry(func() (int, error) { return unix.Read(fd, data[len(data):cap(data)]) })
		if err != nil {
			return nil, stamp, err
		}
		data = data[:len(data)+n]
		switch size := int64(len(data)); {
		case size > limit:
			return nil, stamp, tooLarge(limit)
		case n == 0, size == st.Size && len(data) < cap(data):
			return data, stamp, nil
		case len(data) == cap(data):
			data = slices.Grow(data, 512)
		}
	}
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
