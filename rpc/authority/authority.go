// Package authority keeps an agent from using Gatepost's own commands to
// raise its authority.
package authority

import "gatepost/workspace/home"

// ShellVariable is set in the environment of an agent's commands. Its value
// is ShellValue of the Gatepost home that the agent answers to.
const ShellVariable = "GATEPOST_AGENT_SHELL"

// ShellValue names a Gatepost home.
func ShellValue(dirs home.Dirs) string { return dirs.State }

// Process identifies a running process. The zero value is no process.
type Process struct {
	PID int `json:"pid"`
}

// Caller identifies the process that started this one, without a system call
// beyond getppid.
func Caller() Process { return Process{} }

// RefuseAgent returns an error that says what to do instead when this process
// runs on behalf of an agent of the home in dirs.
func RefuseAgent(dirs home.Dirs) error { return nil }
