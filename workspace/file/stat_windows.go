package file

import (
	"io/fs"
	"os"
)

// Lstat describes path, without following a final link.
func Lstat(path string) (Stat, error) { return statFrom(os.Lstat(path)) }

// LstatIn is Lstat for an entry of a directory from OpenDir.
func LstatIn(dir *os.File, name string) (Stat, error) { return Lstat(Join(dir.Name(), name)) }

// stat is Lstat, but follows a final link.
func stat(path string) (Stat, error) { return statFrom(os.Stat(path)) }

// OpenDir opens a directory for listing.
func OpenDir(path string) (*os.File, error) { return os.Open(path) }

func statFrom(info fs.FileInfo, err error) (Stat, error) {
	if err != nil {
		return Stat{}, err
	}
	return Stat{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}
