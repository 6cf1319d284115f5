package state

import (
	"os"
	"slices"
	"strconv"
)

// AllPrograms lists the live processes. ok is false if the system does not tell.
func AllPrograms() (all []Program, ok bool) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, alive := inspect(pid); alive {
			all = append(all, Program{p.Process, p.name})
		}
	}
	return all, err == nil
}

// PortIsFree reports whether certainly nothing listens on a TCP port.
func PortIsFree(port uint16) bool {
	sockets, err := ListeningSockets()
	return err == nil && !slices.ContainsFunc(sockets, func(s ListeningSocket) bool { return s.Address.Port() == port })
}
