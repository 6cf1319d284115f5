// Package launch runs a command under the user's shell policy and sandbox, and
// redacts what it prints.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"gatepost/policy"
	"gatepost/policy/redact"
	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
)

// Exit statuses for a command that did not run, as env(1) has them.
const (
	Refused       = 125
	NotExecutable = 126
	NotFound      = 127
)

// Command is one run of `gatepost exec`.
type Command struct {
	Argv []string // the program and its arguments; empty to run Line
	Line string
	sandbox.Hop
	// Ticket is what Rewrite wrote after --ticket; empty for a command that was typed.
	Ticket string
	// Headless takes policy only from outside the checkout.
	Headless bool
}

// Run runs c on this process's standard streams and returns its exit status.
// If a signal ended the command, the same signal may end this process. An error
// comes with the status to exit with.
func Run(dirs file.Dirs, c Command) (status int, err error) {
	ticket, err := sandbox.ParseTicket(c.Ticket)
	if err != nil {
		return Refused, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return Refused, err
	}
	ws, err := workspace.Open(workspace.Options{Dirs: dirs, Roots: ticket.Roots, Trusted: ticket.Trusted, Headless: c.Headless})
	if err != nil {
		return Refused, err
	}
	engine := policy.New(ws)
	view := ws.At(cmp.Or(ticket.Dir, dir))

	p := &process{env: sandbox.Environment(view.Settings, os.Environ()), dir: dir, reportDir: ticket.ReportDir}
	p.setenv(agent.ShellVariable, agent.ShellValue(dirs))
	p.argv, err = c.arguments(view.Settings, p.reportDir)
	if err != nil {
		return Refused, err
	}
	p.spec, err = c.sandboxSpec(engine, view, &ticket)
	if err != nil {
		return Refused, fmt.Errorf("the command was not run: %w", err)
	}
	if status, err := p.findProgram(); err != nil {
		return status, err
	}
	if err := checkIdentity(engine, &ticket, c.Line); err != nil {
		return Refused, err
	}
	p.redactor = func() (*redact.Redactor, error) {
		return engine.Redactor(view, policy.SecretSearch{Directories: ticket.Directories})
	}
	return p.run()
}

// checkIdentity fails if the scripts and programs of line are no longer those that were approved.
func checkIdentity(engine *policy.Engine, ticket *sandbox.Ticket, line string) error {
	id := ticket.Identity
	if id == nil {
		return nil
	}
	defer swapPath(id.Path)()
	call := &policy.Call{Tool: id.Tool, Input: policy.Input{Command: cmp.Or(ticket.Original, line), Shell: id.Shell}, Cwd: ticket.Dir}
	session := &policy.Session{Directories: ticket.Directories, Environment: id.Environment}
	if engine.Fingerprint(call, session, engine.Evaluate(call, session)).Digest != id.Digest {
		return errors.New("the command was not run: a script or program in it changed after it was approved. Send the command again")
	}
	return nil
}
