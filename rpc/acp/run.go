package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"gatepost/rpc/socket"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

// exitWait is how long an agent has to end by itself, and then again after SIGTERM.
const exitWait = 3 * time.Second

// Run starts the agent and serves the editor on stdin and stdout, until either
// of them or ctx ends. It returns the agent's exit status.
func Run(ctx context.Context, dirs file.Dirs, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	// Whoever holds stdin answers the prompts.
	if err := state.RefuseAgent(dirs); err != nil {
		return 0, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()

	setup, err := newSetup(dirs, argv)
	if err != nil {
		return 0, err
	}
	defer setup.remove()
	cmd := exec.CommandContext(ctx, setup.argv[0], setup.argv[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = exitWait
	toAgent, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	// Unlike StdoutPipe, this one can be read to its end after the agent has exited.
	fromAgent, agentOut, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer fromAgent.Close()
	defer agentOut.Close()
	p, err := newProxy(connected, dirs, filepath.Base(argv[0]), stdout, toAgent, stderr)
	if err != nil {
		return 0, err
	}
	p.setup = setup
	cmd.Stdout, cmd.Stderr = agentOut, stderr
	cmd.Env = append(os.Environ(), agent.ShellVariable+"="+agent.ShellValue(dirs))
	cmd.Env = append(cmd.Env, setup.env...)
	if window, err := socket.Listen(dirs, hooks{p}); err != nil {
		p.warn("The agent's hooks cannot reach this editor: " + err.Error() + ".")
	} else {
		defer window.Close()
		window.OnRestore(func(err error) {
			err = errors.Join(err, agent.Restore(dirs))
			if err != nil {
				p.warn("The agent's hooks can no longer reach this editor: " + err.Error() + ".")
			}
		})
		cmd.Env = append(cmd.Env, window.Variable())
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start the agent: %w", err)
	}
	agentOut.Close()
	p.process = state.Process{PID: cmd.Process.Pid}

	leave := func() {
		disconnect()
		time.AfterFunc(exitWait, stop)
		toAgent.Close()
	}
	go func() {
		p.readMessages(stdin, &p.editor, &p.agent, p.fromEditor)
		leave()
	}()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		p.readMessages(fromAgent, &p.agent, &p.editor, p.fromAgent)
		leave()
	}()
	err = cmd.Wait()
	disconnect()
	select {
	case <-drained:
		p.judging.Wait()
	case <-time.After(exitWait): // a child of the agent holds the pipe
	}
	p.endAll()
	if ctx.Err() != nil {
		return 0, nil // the proxy ended the agent
	}
	return exitStatus(err), nil
}

// exitStatus turns the result of waiting for a process into the status that a shell would report.
func exitStatus(err error) int {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return exit.ExitCode()
}
