package file

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

// HasSpellings is set on the systems where AsStored can change a clean path.
const HasSpellings = onWindows || runtime.GOOS == "darwin"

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
// kept, a dangling link is followed, and ".." after a link leaves its target,
// except on Windows. Each name that exists is spelled as the disk has it, so that
// all the names of one file compare equal.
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
	return thisSystem().real(Native(path), readlink)
}

// AsStored returns an absolute path with each name as the disk has it. It follows no link.
func AsStored(path string) string {
	stored, err := RealWith(path, func(string) (string, bool) { return "", false })
	if err != nil {
		return path
	}
	return stored
}

// Entry returns the real path of a name in a real folder. If that is a link, it is not followed.
func Entry(dir, name string) string {
	s := thisSystem()
	if s.windows && !windowsComplete(dir) {
		return under(dir, name, Sep)
	}
	entry, _ := s.step(dir, name, Sep)
	return entry
}

// Native returns a path in the system's own spelling. On Windows that maps the
// drives of Git Bash, Cygwin and file URIs, and Git Bash's /tmp.
func Native(path string) string {
	if onWindows {
		return windowsNative(path, os.TempDir)
	}
	return path
}

// Abs is filepath.Abs for a path in any spelling that Native knows.
func Abs(path string) (string, error) { return filepath.Abs(Native(path)) }

// Rooted reports whether a name starts somewhere else than in the working
// directory. On Windows it may still lack a drive, as \x does, or a folder, as C:x does.
func Rooted(name string) bool {
	if onWindows {
		return windowsRooted(name)
	}
	return strings.HasPrefix(name, "/")
}

// Join puts name under dir without cleaning, since ".." may follow a link.
// A Rooted name stands alone.
func Join(dir, name string) string {
	if Rooted(name) {
		return Native(name)
	}
	return under(dir, name, Sep)
}

func under(dir, name, sep string) string {
	switch {
	case name == "." || name == "":
		return dir
	case strings.HasSuffix(dir, sep):
		return dir + name
	}
	return dir + sep + name
}

// Completed returns what a clean Windows path that lacks a drive or a folder
// means to a native program in dir. Git Bash, and a shell that remembers a
// folder for each drive, take it for another file.
func Completed(dir, path string) (completed string, incomplete bool) {
	if onWindows {
		return windowsCompleted(dir, path)
	}
	return path, false
}

// OnOtherHost reports whether path is on a Windows network share of a host that
// dir is not on. Looking at such a path sends the user's login to that host.
func OnOtherHost(dir, path string) bool { return onWindows && windowsOtherHost(dir, path) }

// Clean is filepath.Clean of the Native path, quick for an absolute one that needs none.
func Clean(path string) string {
	if onWindows {
		return windowsClean(Native(path))
	}
	if len(path) > 1 && path[0] == '/' && path[len(path)-1] != '/' &&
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
