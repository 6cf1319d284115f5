package state

// AgentArguments returns the command line of the nearest terminal agent that is
// the caller or an ancestor of it. It is nil if there is none, and on Windows.
func AgentArguments(caller Process) []string {
	for p := range lineage(caller.PID) {
		if argv := arguments(p.PID); isAgent(argv) {
			return argv
		}
	}
	return nil
}
