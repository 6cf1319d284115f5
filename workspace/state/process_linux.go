package state

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// inspect reads /proc/PID/stat, in three system calls: every hook pays for it.
func inspect(pid int) (running, bool) {
	fd, err := syscall.Open("/proc/"+strconv.Itoa(pid)+"/stat", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return running{}, false
	}
	defer syscall.Close(fd)
	var buffer [1024]byte
	n, err := syscall.Read(fd, buffer[:])
	if err != nil {
		return running{}, false
	}
	// The name is in brackets, and may itself hold spaces and brackets.
	stat := string(buffer[:n])
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	const state, parent, start = 0, 1, 19
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) <= start || fields[state] == "Z" {
		return running{}, false
	}
	p := running{Process: Process{PID: pid}, name: stat[open+1 : end]}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.Start, err = strconv.ParseUint(fields[start], 10, 64)
	return p, err == nil
}

func arguments(pid int) []string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 })
}
