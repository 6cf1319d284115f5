//go:build unix

package file

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a save under sudo from taking a file away from its user.
func keepOwner(f *os.File, existing fs.FileInfo) {
	if st, ok := existing.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(st.Uid), int(st.Gid))
	}
}

// CreateNew makes a file for writing, and fails if anything is at path.
func CreateNew(path string, perm fs.FileMode) (*os.File, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, uint32(perm))
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil // os.OpenFile would set up the poller
}
