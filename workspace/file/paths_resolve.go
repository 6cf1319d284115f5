package file

import (
	"path"
	"slices"
	"strings"
)

// system holds what differs between operating systems in resolving a path. It
// reaches the disk only through its functions, so every system's rules run anywhere.
type system struct {
	windows bool
	// storedName returns the name under which a real folder holds what name opens
	// there, or name if nothing does. It is nil where a file has one spelling.
	storedName func(dir, name string) string
	// mountedFrom returns the folder that a real one is a second name of, although
	// it is no link. It may be nil.
	mountedFrom func(dir string) (string, bool)
}

// real resolves a path in the system's own spelling; see Real.
func (s system) real(path string, readlink func(string) (string, bool)) (string, error) {
	if len(path) > maxLength {
		return "", ErrTooLong
	}
	sep := "/"
	if s.windows {
		sep, path = `\`, windowsClean(path)
		if !windowsComplete(path) {
			return path, nil
		}
	}
	done, rest := s.splitRoot(path)
	for links := 0; ; {
		target, isLink := s.otherName(done)
		if !isLink {
			if rest == "" {
				return done, nil
			}
			var name string
			name, rest, _ = strings.Cut(rest, sep)
			next, isEntry := s.step(done, name, sep)
			if isEntry {
				target, isLink = readlink(next)
			}
			if !isLink || s.windows && isVolumeName(target) {
				done = next
				continue
			}
		}
		links++
		if links > maxLinks {
			return "", ErrLoop
		}
		done, target = s.startOfTarget(done, target)
		rest = target + sep + rest
	}
}

func (s system) otherName(dir string) (string, bool) {
	if s.mountedFrom == nil {
		return "", false
	}
	return s.mountedFrom(dir)
}

// step returns where a name leads from a real folder, and whether that is an entry of the folder.
func (s system) step(dir, name, sep string) (next string, isEntry bool) {
	if s.windows {
		name = windowsPlainName(name)
	}
	switch {
	case name == "" || name == ".":
		return dir, false
	case name == ".." && s.windows:
		return windowsClean(dir + `\..`), false
	case name == "..":
		return path.Dir(dir), false
	case s.storedName != nil:
		name = s.storedName(dir, name)
	}
	return under(dir, name, sep), true
}

func (s system) splitRoot(path string) (root, rest string) {
	if !s.windows {
		return "/", path
	}
	volume := windowsVolume(path)
	return volume + `\`, path[len(volume):]
}

// startOfTarget returns the folder from which the target of a link in dir starts, and the rest of it.
func (s system) startOfTarget(dir, target string) (start, rest string) {
	switch {
	case s.windows && windowsRooted(target):
		target, _ = windowsCompleted(dir, windowsClean(target))
		return s.splitRoot(target)
	case s.windows:
		return dir, backslashed(target)
	case strings.HasPrefix(target, "/"):
		return s.splitRoot(target)
	}
	return dir, target
}

// macFirmlink returns the usual name of a folder on macOS's data volume.
func macFirmlink(dir string) (string, bool) {
	usual, ok := strings.CutPrefix(dir, "/System/Volumes/Data")
	return usual, ok && slices.Contains([]string{"/Applications", "/Library", "/Users", "/Volumes", "/opt", "/private", "/usr/local"}, usual)
}

// macSameName reports whether macOS takes two names for one: they differ in
// letter case, or in how accented letters are composed. The system may also answer
// for a file with the name of another hard link to it, which is not the same.
func macSameName(a, b string) bool {
	isASCII := func(name string) bool { return !strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f }) }
	return strings.EqualFold(a, b) || !isASCII(a) && !isASCII(b) && strings.EqualFold(path.Ext(a), path.Ext(b))
}
