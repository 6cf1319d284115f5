package agent

import (
	"slices"
	"strings"

	"gatepost/workspace/file"
)

// Run describes a command that an agent is about to run.
type Run struct {
	Dirs    file.Dirs
	Project string
	// Arguments are those of the agent's own process, or nil if they cannot be read.
	Arguments []string
	Line      string
	// BubblewrapWorks is set if a sandbox can be made on this machine.
	BubblewrapWorks bool
}

// Sandboxing says what an agent's own sandbox means for a command.
type Sandboxing uint8

// The answers.
const (
	// NotSandboxed includes "cannot tell": a wrapped command that finds itself
	// in the agent's sandbox after all makes no second one.
	NotSandboxed Sandboxing = iota
	Sandboxed
	// AgentsChoice means that the user has set how the agent treats this command, so it is left as it is.
	AgentsChoice
)

// hasArgument reports whether one of the agent's arguments starts with one of the prefixes.
func (r *Run) hasArgument(prefixes ...string) bool {
	return slices.ContainsFunc(r.Arguments, func(argument string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(argument, prefix) })
	})
}
