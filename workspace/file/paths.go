package file

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Sep is the path separator.
const Sep = string(filepath.Separator)

// Errors for paths that no system would open.
var (
	ErrLoop    = errors.New("too many levels of symbolic links")
	ErrTooLong = errors.New("the path is longer than 4,096 bytes")
)

const (
	maxLinks  = 40
	maxLength = 4096
)

// Real returns the absolute path with every link resolved. A missing tail is
// kept, a dangling link is followed, and ".." after a link leaves its target.
func Real(path string) (string, error) {
	if len(path) <= maxLength && !strings.Contains(path, "..") && linkFree(path) {
		return Clean(path), nil
	}
	return RealWith(path, Readlink)
}

// RealOr is Real, but leaves a path as it is where its links cannot be followed.
func RealOr(path string) string {
	if real, err := Real(path); err == nil {
		return real
	}
	return path
}

// Readlink returns the target of a link, and false for anything else.
func Readlink(path string) (string, bool) {
	target, err := os.Readlink(path)
	return target, err == nil
}

// DanglingLink returns the link that leads nowhere on the way to a missing
// path, which may be the path itself, or "" if there is none.
func DanglingLink(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if info.Mode()&os.ModeSymlink == 0 {
			return ""
		}
		if _, err := os.Stat(path); err != nil {
			return path
		}
		return ""
	}
	return ""
}

// RealWith is Real on a file system whose links readlink describes. It is
// asked only about paths whose directory is already real.
func RealWith(path string, readlink func(string) (string, bool)) (string, error) {
	if len(path) > maxLength {
		return "", ErrTooLong
	}
	done, rest := splitRoot(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, Sep)
		if name == "" || name == "." {
			continue
		}
		if name == ".." {
			done = filepath.Dir(done)
			continue
		}
		next := Join(done, name)
		target, isLink := readlink(next)
		if !isLink {
			done = next
			continue
		}
		links++
		if links > maxLinks {
			return "", ErrLoop
		}
		if filepath.IsAbs(target) {
			done, target = splitRoot(target)
		}
		rest = filepath.FromSlash(target) + Sep + rest
	}
	return done, nil
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + Sep, filepath.FromSlash(path[len(volume):])
}

// Join puts name under dir without cleaning, since ".." may follow a link.
// An absolute name stands alone.
func Join(dir, name string) string {
	switch {
	case filepath.IsAbs(name):
		return name
	case name == "." || name == "":
		return dir
	case strings.HasSuffix(dir, Sep):
		return dir + name
	}
	return dir + Sep + name
}

// Clean is filepath.Clean, quick for an absolute path that needs none.
func Clean(path string) string {
	if Sep == "/" && len(path) > 1 && path[0] == '/' && path[len(path)-1] != '/' &&
		!strings.Contains(path, "/.") && !strings.Contains(path, "//") {
		return path
	}
	return filepath.Clean(path)
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	_, ok := Rel(dir, path)
	return ok
}

// Rel returns path below dir, empty for dir itself. Both must be clean.
func Rel(dir, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	switch {
	case !ok || dir == "":
		return "", false
	case rest == "" || strings.HasSuffix(dir, Sep):
		return rest, true
	}
	return strings.CutPrefix(rest, Sep)
}

// WithinFold is Within in any letter case.
func WithinFold(dir, path string) bool {
	return len(path) >= len(dir) && strings.EqualFold(dir, path[:len(dir)]) && Within(path[:len(dir)], path)
}
