//go:build !unix

package file

import (
	"io/fs"
	"os"
)

// Lstat describes path, without following a final link.
func Lstat(path string) (Stat, error) { return convert(os.Lstat(path)) }

// OpenDir opens a directory for listing.
func OpenDir(path string) (*os.File, error) { return os.Open(path) }

// Searchable reports whether path exists: there is no search permission here.
func Searchable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func convert(info fs.FileInfo, err error) (Stat, error) {
	if err != nil {
		return Stat{}, err
	}
	return Stat{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}
