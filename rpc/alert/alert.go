// Package alert tells a user who is looking elsewhere that an agent waits:
// on the desktop, and through their own notifyCommand.
package alert

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gatepost/rpc/wire"
)

// Timeout is how long a command may run.
const Timeout = 30 * time.Second

// commandVariable passes a line to cmd.exe, which would misread the quoting of an argument.
const commandVariable = "GATEPOST_NOTIFY_COMMAND"

// User returns the command that runs the user's line in the shell of a system,
// named as in runtime.GOOS, with an approval as text on its input.
func User(system, line string, a *wire.Approval) Command {
	input := strings.Join(slices.Concat([]string{a.Title, a.Subject.Full, a.Reason}, a.Warnings), "\n") + "\n"
	if system == "windows" {
		return Command{Argv: []string{"cmd.exe", "/d", "/c", "%" + commandVariable + "%"}, Env: []string{commandVariable + "=" + line}, Input: input}
	}
	return Command{Argv: []string{"/bin/sh", "-c", line}, Input: input}
}

// Run runs the command in dir and discards its output. The error wraps
// exec.ErrNotFound if the program is not installed.
func (c Command) Run(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, Timeout, fmt.Errorf("it ran for more than %v", Timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(c.Input)
	cmd.Env = append(os.Environ(), c.Env...)
	cmd.WaitDelay = time.Second // a child of the command may keep the input open
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
