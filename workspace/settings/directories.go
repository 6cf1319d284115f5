package settings

import (
	"errors"
	"path/filepath"

	"gatepost/workspace/file"
)

// MaxDirectories is the limit on each list of extra directories.
const MaxDirectories = 20

const tooManyDirectories = "has an item past its limit of 20 directories" + ignored

// ExtraDirectory returns the real form of a directory that is to count as
// inside. path may start with ~, or be relative to base unless that is empty.
func ExtraDirectory(dirs file.Dirs, base, path string) (string, error) {
	path = dirs.Expand(path)
	if !filepath.IsAbs(path) {
		if base == "" {
			return "", errors.New("it must be an absolute path or start with ~")
		}
		path = base + file.Sep + path // Join would fold .. before links
	}
	real, err := file.Real(path)
	switch {
	case err != nil:
		return "", errors.New("it cannot be resolved")
	case filepath.Dir(real) == real:
		return "", errors.New("the root of the file system cannot be an extra directory")
	}
	return real, nil
}

// anchored reports whether path means the same in every directory.
func anchored(path string) bool {
	return filepath.IsAbs(path) || file.Dirs{}.Expand(path) != path
}
