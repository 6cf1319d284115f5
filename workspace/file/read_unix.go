//go:build unix

package file

import (
	"slices"

	"golang.org/x/sys/unix"
)

// readBytes avoids os.File, which spends more system calls on its poller than
// the reading takes.
func readBytes(path string, limit int64) ([]byte, Stamp, error) {
	fd, err := open(path, unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, Stamp{}, err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, Stamp{}, err
	}
	stamp := statFrom(&st).stamp()
	if st.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, stamp, ErrNotRegular
	}
	if st.Size > limit {
		return nil, stamp, tooLarge(limit)
	}
	data := make([]byte, 0, st.Size+1)
	for {
		var n int
		err := retry(func() (err error) {
			n, err = unix.Read(fd, data[len(data):cap(data)])
			return err
		})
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

// open opens path for reading.
func open(path string, flags int) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	return fd, err
}
