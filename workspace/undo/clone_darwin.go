package undo

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes the file that to names share another's blocks, where the file
// system can. macOS clones only into a new file, which then takes the name.
func clone(to, from *os.File) bool {
	temp := to.Name() + tempSuffix
	if unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, temp, 0) != nil {
		return false
	}
	if os.Chmod(temp, 0o600) != nil || os.Rename(temp, to.Name()) != nil {
		_ = os.Remove(temp)
		return false
	}
	return true
}
