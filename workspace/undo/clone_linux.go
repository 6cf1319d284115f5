package undo

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes an empty file share another's blocks, where the file system can.
func clone(to, from *os.File) bool { return unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) == nil }
