package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

func (p *process) run() (int, error) {
	if p.spec != nil {
		_, err := p.spec.Backend()
		return Refused, noBackend(err)
	}
	// The console sends Ctrl-C to the command too.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	r := p.redactor()
	stdout, stderr := r.NewWriter(os.Stdout), r.NewWriter(os.Stderr)
	defer stdout.Close()
	defer stderr.Close()
	cmd := &exec.Cmd{Path: p.program, Args: p.argv, Env: p.env, Stdin: os.Stdin, Stdout: stdout, Stderr: stderr}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return NotExecutable, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
