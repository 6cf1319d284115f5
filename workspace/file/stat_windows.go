package file

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Lstat describes path, without following a final link. A junction counts as a link.
func Lstat(path string) (Stat, error) {
	return statWith(os.Lstat, path, windows.FILE_FLAG_OPEN_REPARSE_POINT)
}

// LstatIn is Lstat for an entry of a directory from OpenDir.
func LstatIn(dir *os.File, name string) (Stat, error) { return Lstat(Join(dir.Name(), name)) }

// stat is Lstat, but follows a final link.
func stat(path string) (Stat, error) { return statWith(os.Stat, path, 0) }

// OpenDir opens a directory for listing.
func OpenDir(path string) (*os.File, error) { return os.Open(path) }

func statWith(describe func(string) (fs.FileInfo, error), path string, openFlags uint32) (Stat, error) {
	info, err := describe(path)
	if err != nil {
		return Stat{}, err
	}
	st := Stat{Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(path, openFlags)}
	// To package os, junctions are irregular, and so are the files that OneDrive keeps.
	if st.Mode&fs.ModeIrregular != 0 {
		st.Mode &^= fs.ModeIrregular
		if _, isLink := Readlink(path); isLink {
			st.Mode = st.Mode.Perm() | fs.ModeSymlink
		}
	}
	return st, nil
}

// changeTime returns when a file was last written, replaced or renamed, or zero. Copying
// on Windows keeps the time of modification, which therefore does not show a change.
func changeTime(path string, openFlags uint32) int64 {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|openFlags, 0)
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(handle)
	var basic struct { // FILE_BASIC_INFO
		_       [3]int64
		changed windows.Filetime
		_       int64
	}
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err != nil || basic.changed == (windows.Filetime{}) {
		return 0
	}
	return basic.changed.Nanoseconds()
}
