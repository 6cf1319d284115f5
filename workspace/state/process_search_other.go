//go:build !linux

package state

// AllPrograms lists nothing: only on Linux are all processes looked at.
func AllPrograms() (all []Program, ok bool) { return nil, false }

// PortIsFree is never certain: only Linux says who listens on a port.
func PortIsFree(uint16) bool { return false }
