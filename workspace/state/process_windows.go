package state

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func inspect(pid int) (running, bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return running{}, false
	}
	defer windows.CloseHandle(handle)
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(handle, &created, &exited, &kernel, &user) != nil || exited != (windows.Filetime{}) {
		return running{}, false
	}
	p := running{Process: Process{pid, uint64(created.Nanoseconds())}, name: strings.ToLower(programName(imagePath(handle)))}
	var basic windows.PROCESS_BASIC_INFORMATION
	if windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) == nil {
		p.parent = int(basic.InheritedFromUniqueProcessId)
	}
	return p, true
}

// imagePath is empty if the system does not tell.
func imagePath(process windows.Handle) string {
	var path [1024]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(path[:size])
}

// arguments falls back on the program's path alone where the system does not give the command line.
func arguments(pid int) []string {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(handle)
	answer := new(struct {
		line windows.NTUnicodeString // points into text
		text [32768]uint16
	})
	if windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(answer), uint32(unsafe.Sizeof(*answer)), nil) != nil {
		return []string{imagePath(handle)}
	}
	argv, _ := windows.DecomposeCommandLine(answer.line.String())
	return argv
}
