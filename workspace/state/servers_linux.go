package state

import (
	"os"
	"strconv"
	"strings"
)

// HolderOf finds a process that has the socket with an inode open. It cannot see
// into the processes of other users.
func HolderOf(inode uint64) (Program, bool) {
	socket := "socket:[" + strconv.FormatUint(inode, 10) + "]"
	var oldest running
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil || !hasOpen(pid, socket) {
			continue
		}
		if p, ok := inspect(pid); ok && (oldest.PID == 0 || p.Start < oldest.Start) {
			oldest = p
		}
	}
	return Program{oldest.Process, oldest.name}, oldest.PID != 0
}

func hasOpen(pid int, target string) bool {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	descriptors, _ := os.ReadDir(dir)
	for _, descriptor := range descriptors {
		if link, _ := os.Readlink(dir + descriptor.Name()); link == target {
			return true
		}
	}
	return false
}

// readsFromPipe reports whether another program feeds a process's standard input, as an agent does an MCP server's.
func readsFromPipe(pid int) bool {
	input, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/0")
	return err != nil || !strings.HasPrefix(input, "/")
}

// Environment returns the variables with which p started, or nil if they cannot be read.
func (p Process) Environment() []string {
	text, err := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/environ")
	if err != nil || !p.Alive() {
		return nil
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
