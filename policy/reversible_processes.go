package policy

import (
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/word"
)

// Processes tells which of the running processes a session has started. What it cannot tell is not the session's.
type Processes interface {
	// Started reports whether the session started the process with this id.
	Started(pid int) bool
	// Listener returns the id of the process that listens on a loopback port. taken is false if certainly none does.
	Listener(port uint16) (pid int, taken bool)
	// Matching lists the processes whose name, or with wholeLine whose command line, matches a regular expression.
	Matching(pattern string, wholeLine bool) (pids []int, known bool)
}

// callsOwnServer reports whether a fact is about a request that goes only to
// servers which the session has started, or which this very line starts.
func (j *judge) callsOwnServer(f *fact) bool {
	if j.session.Processes == nil || f.part == 0 || f.Kind != effect.Network && f.remote == nil {
		return false
	}
	part, addresses := j.trace.Part(f.part), 0
	for _, e := range part.Effects {
		switch {
		case e.Op == effect.Fetch && j.isOwnServer(e.Path):
			addresses++
		case e.Op == effect.Fetch, e.Blind != 0:
			return false
		case e.Kind == effect.Network && e.Preset != loopbackHTTP: // a flag may send it elsewhere
			return false
		}
	}
	return addresses > 0 && (f.op == effect.Fetch || f.preset == loopbackHTTP)
}

func (j *judge) isOwnServer(address string) bool {
	u := rules.ParseURL(address)
	port, err := strconv.ParseUint(u.Port, 10, 16)
	if err != nil || !u.Loopback() {
		return false
	}
	pid, taken := j.session.Processes.Listener(uint16(port))
	if taken {
		return j.session.Processes.Started(pid)
	}
	return j.trace.Background
}

// endsOwnProcesses reports whether a fact is about a kill or pkill that reaches only the session's processes.
func (j *judge) endsOwnProcesses(f *fact) bool {
	if f.Kind != effect.Destructive || !j.isOwnNote(f) || !j.runsOneOf(f, "kill pkill") {
		return false
	}
	part := j.trace.Part(f.part)
	if j.runsOneOf(f, "pkill") {
		return !part.Unknown && j.matchesOnlyOwn(withoutSignal(part.Argv[1:]))
	}
	targets := withoutSignal(part.Argv[1:])
	isOwn := func(target string) bool {
		return target == word.Hole && !part.UnknownBesidesJobs || j.isOwnProcess(target)
	}
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool { return !isOwn(target) })
}

// withoutSignal drops the choice of a signal from the start of the arguments of kill or pkill.
func withoutSignal(args []string) []string {
	switch {
	case len(args) > 1 && (args[0] == "-s" && !isNumber(args[1]) || args[0] == "--signal"):
		return args[2:]
	case len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && (isNumber(args[0][1:]) || len(args[0]) > 3 && args[0] == strings.ToUpper(args[0])):
		return args[1:]
	}
	return args
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// isOwnProcess reports whether an operand of kill is a job of the agent's shell, or the id of one of the session's processes.
func (j *judge) isOwnProcess(target string) bool {
	if strings.HasPrefix(target, "%") {
		return isNumber(target[1:]) || target == "%%" || target == "%+" || target == "%-"
	}
	pid, err := strconv.Atoi(target)
	return err == nil && pid > 0 && j.session.Processes != nil && j.session.Processes.Started(pid)
}

// matchesOnlyOwn reports whether pkill's arguments select some of the session's processes, and no other.
func (j *judge) matchesOnlyOwn(args []string) bool {
	wholeLine := len(args) > 0 && (args[0] == "-f" || args[0] == "--full")
	if wholeLine {
		args = args[1:]
	}
	if j.session.Processes == nil || len(args) != 1 || strings.HasPrefix(args[0], "-") {
		return false
	}
	pids, known := j.session.Processes.Matching(args[0], wholeLine)
	return known && len(pids) > 0 && !slices.ContainsFunc(pids, func(pid int) bool { return !j.session.Processes.Started(pid) })
}
