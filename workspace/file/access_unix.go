//go:build unix

package file

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Owned reports whether the user owns path, or else its nearest existing
// parent below top. With none, the user would be the one to create it.
func Owned(top, path string) bool {
	for ; len(path) > len(top); path = filepath.Dir(path) {
		var st unix.Stat_t
		if unix.Lstat(path, &st) == nil {
			return int(st.Uid) == os.Getuid()
		}
	}
	return true
}

// Enterable reports whether changing to dir would succeed.
func Enterable(dir string) bool { return Searchable(dir + "/.") }

// Searchable reports whether this user may search (or run) path.
func Searchable(path string) bool {
	return retry(func() error { return unix.Access(path, unix.X_OK) }) == nil
}
