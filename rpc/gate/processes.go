package gate

import (
	"regexp"
	"strings"

	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// sessionProcesses is the policy.Processes of one session. It looks at the system only when asked.
type sessionProcesses struct {
	dirs    file.Dirs
	session state.SessionEntry
}

func (m *message) processes() *sessionProcesses {
	return &sessionProcesses{m.control.Dirs, state.SessionEntry{Session: m.session.State, Key: m.session.Key}}
}

func (s *sessionProcesses) Started(pid int) bool {
	process, alive := state.FindProcess(pid)
	return alive && s.session.Ran(s.dirs, process)
}

func (*sessionProcesses) Listener(port uint16) (pid int, taken bool) {
	if program, found := state.Listener(port); found {
		return program.PID, true
	}
	return 0, !state.PortIsFree(port)
}

func (*sessionProcesses) Matching(pattern string, wholeLine bool) (pids []int, known bool) {
	expression, err := regexp.CompilePOSIX(pattern)
	programs, listed := state.AllPrograms()
	if err != nil || !listed {
		return nil, false
	}
	for _, program := range programs {
		text := program.Name
		if wholeLine {
			if args := program.Arguments(); len(args) > 0 {
				text = strings.Join(args, " ")
			}
		}
		if expression.MatchString(text) {
			pids = append(pids, program.PID)
		}
	}
	return pids, true
}
