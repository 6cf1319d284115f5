package state

// FindProcess identifies the live process that has an id.
func FindProcess(pid int) (Process, bool) {
	p, ok := inspect(pid)
	return p.Process, ok
}

// Arguments returns the command line of p, or nil if it cannot be read.
func (p Process) Arguments() []string { return arguments(p.PID) }
