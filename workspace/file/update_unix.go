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
