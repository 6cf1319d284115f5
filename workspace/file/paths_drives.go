package file

import (
	"cmp"
	"path"
	"strings"
)

// This file holds Windows' rules for paths, as functions of the text alone.

func backslashed(path string) string { return strings.ReplaceAll(path, "/", `\`) }

func isSlash(c byte) bool { return c == '/' || c == '\\' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func hasDrive(path string) bool { return len(path) >= 2 && path[1] == ':' && isLetter(path[0]) }

func windowsRooted(name string) bool { return name != "" && isSlash(name[0]) || hasDrive(name) }

// windowsNative maps the absolute paths of Git Bash, Cygwin and file URIs to those
// of Windows. It leaves any other path as it is.
func windowsNative(name string, temp func() string) string {
	switch {
	case len(name) >= 3 && isSlash(name[0]) && hasDrive(name[1:]) && (len(name) == 3 || isSlash(name[3])):
		return name[1:3] + `\` + name[min(4, len(name)):]
	case !strings.HasPrefix(name, "/") || len(name) > 1 && isSlash(name[1]):
		return name
	}
	// These shells remove ".." first, which can lead from one drive to another.
	posix := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	ending := ""
	if isSlash(name[len(name)-1]) {
		ending = `\`
	}
	for _, mounts := range [...]string{"/proc/cygdrive/", "/cygdrive/", "/"} {
		rest, ok := strings.CutPrefix(posix, mounts)
		first, below, _ := strings.Cut(rest, "/")
		if ok && len(first) == 1 && isLetter(first[0]) {
			return strings.ToUpper(first) + `:\` + strings.TrimPrefix(backslashed(below)+ending, `\`)
		}
	}
	if posix == "/tmp" || strings.HasPrefix(posix, "/tmp/") {
		return temp() + backslashed(posix[len("/tmp"):]) + ending
	}
	return name
}

// windowsClean returns the shortest spelling of a path, with backslashes, a
// capital drive letter, and a host and share in lower case.
func windowsClean(name string) string {
	name = withoutPrefix(backslashed(name))
	volume := windowsVolume(name)
	rest := strings.ReplaceAll(name[len(volume):], `\`, "/")
	if hasDrive(volume) {
		return strings.ToUpper(volume) + backslashed(path.Clean(rest))
	}
	if volume == "" {
		return backslashed(path.Clean(rest))
	}
	volume, rest = strings.ToLower(volume), backslashed(path.Clean("/"+rest))
	if drive, ok := ownDriveShare(volume); ok {
		return drive + rest
	}
	return volume + rest
}

// withoutPrefix removes what marks a drive or a share as a long path or a device.
func withoutPrefix(name string) string {
	for _, prefix := range [...]string{`\\?\`, `\\.\`, `\??\`} {
		rest, ok := strings.CutPrefix(name, prefix)
		switch {
		case !ok:
		case hasDrive(rest) && strings.HasPrefix(rest[2:], `\`):
			return rest
		case len(rest) > 4 && strings.EqualFold(rest[:4], `UNC\`):
			return `\\` + rest[4:]
		}
	}
	return name
}

// ownDriveShare returns the drive that a share such as \\localhost\c$ stands for.
func ownDriveShare(volume string) (drive string, ok bool) {
	host, share, _ := strings.Cut(volume[2:], `\`)
	if (host == "localhost" || host == "127.0.0.1") && len(share) == 2 && share[1] == '$' && isLetter(share[0]) {
		return strings.ToUpper(share[:1]) + ":", true
	}
	return "", false
}

// windowsVolume returns the C: or \\host\share with which a backslashed path starts, or "".
func windowsVolume(path string) string {
	if hasDrive(path) {
		return path[:2]
	}
	rest, isShare := strings.CutPrefix(path, `\\`)
	host, rest, _ := strings.Cut(rest, `\`)
	share, _, _ := strings.Cut(rest, `\`)
	if !isShare || host == "" || share == "" {
		return ""
	}
	return `\\` + host + `\` + share
}

// isVolumeName reports the target of a folder on which a volume is mounted. That
// volume need have no other name.
func isVolumeName(target string) bool { return strings.HasPrefix(target, `\\?\Volume{`) }

// windowsComplete reports whether a clean path names both a volume and a folder on it.
func windowsComplete(path string) bool {
	volume := windowsVolume(path)
	return volume != "" && strings.HasPrefix(path[len(volume):], `\`)
}

// windowsCompleted is Completed. The folder of another drive than dir's is taken to be
// its top, and the drive of a dir that has none to be C.
func windowsCompleted(dir, path string) (string, bool) {
	dir = windowsClean(dir)
	switch {
	case !windowsRooted(path) || windowsComplete(path):
		return path, false
	case !hasDrive(path):
		return windowsClean(cmp.Or(windowsVolume(dir), "C:") + `\` + strings.TrimLeft(path, `\`)), true
	case strings.HasPrefix(dir, path[:2]+`\`):
		return windowsClean(dir + `\` + path[2:]), true
	}
	return windowsClean(path[:2] + `\` + path[2:]), true
}

// windowsPlainName returns the file that one name of a path opens. Windows drops
// dots and spaces at its end, and what follows a colon names a stream of the file.
func windowsPlainName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	if strings.TrimRight(name, " ") == ".." {
		return ".."
	}
	return strings.TrimRight(name, ". ")
}

// windowsOtherHost is OnOtherHost. The hosts of WSL and of devices are this machine.
func windowsOtherHost(dir, path string) bool {
	hostOf := func(path string) string {
		rest, isShare := strings.CutPrefix(windowsVolume(windowsClean(path)), `\\`)
		if !isShare {
			return ""
		}
		host, _, _ := strings.Cut(rest, `\`)
		return host
	}
	switch host := hostOf(path); host {
	case "", ".", "?", "localhost", "wsl$", "wsl.localhost":
		return false
	default:
		return host != hostOf(dir)
	}
}
