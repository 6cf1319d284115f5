package state

import "golang.org/x/sys/windows"

// inspect leaves the parent unknown, so no agent is recognised by descent.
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
	return running{Process: Process{pid, uint64(created.Nanoseconds())}}, true
}

func arguments(int) []string { return nil }
