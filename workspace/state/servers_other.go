//go:build !linux

package state

func readsFromPipe(int) bool { return true }

// Environment returns nil: only Linux shows another process's variables.
func (p Process) Environment() []string { return nil }

// Listener finds nothing: only Linux says who listens on a port.
func Listener(uint16) (Program, bool) { return Program{}, false }
