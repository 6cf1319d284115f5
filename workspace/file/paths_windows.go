package file

import (
	"strings"

	"golang.org/x/sys/windows"
)

func thisSystem() system {
	return system{windows: true, storedName: storedName, mountedFrom: substitutedFolder}
}

// storedName gives the long name, in its own letter case, also for a short one such as GIT~1.
func storedName(dir, name string) string {
	if strings.ContainsAny(name, `*?<>"`) { // wildcards to the search, and in no file's name
		return name
	}
	// Only with this prefix may a path be longer than 260 characters.
	long := `\\?\` + dir
	if share, ok := strings.CutPrefix(dir, `\\`); ok {
		long = `\\?\UNC\` + share
	}
	path, err := windows.UTF16PtrFromString(under(long, name, `\`))
	if err != nil {
		return name
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(path, &found)
	if err != nil {
		return name
	}
	_ = windows.FindClose(search)
	return windows.UTF16ToString(found.FileName[:])
}

// substitutedFolder returns the folder for which subst has made a drive, if dir is the top of one.
func substitutedFolder(dir string) (string, bool) {
	if len(dir) != len(`C:\`) || !hasDrive(dir) {
		return "", false
	}
	drive := [...]uint16{uint16(dir[0]), ':', 0}
	var target [windows.MAX_PATH + 8]uint16
	if _, err := windows.QueryDosDevice(&drive[0], &target[0], uint32(len(target))); err != nil {
		return "", false
	}
	folder := windows.UTF16ToString(target[:])
	return folder + `\`, strings.HasPrefix(folder, `\??\`)
}
