package state

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(pid int) (running, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return running{}, false
	}
	return running{
		Process: Process{pid, uint64(info.Proc.P_starttime.Nano())},
		parent:  int(info.Eproc.Ppid),
		name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, true
}

// arguments reads a count, the executable's path, the arguments and the environment.
func arguments(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	words := strings.FieldsFunc(string(raw[4:]), func(r rune) bool { return r == 0 })
	if len(words) == 0 {
		return nil
	}
	return words[1:min(len(words), 1+int(binary.NativeEndian.Uint32(raw)))]
}
