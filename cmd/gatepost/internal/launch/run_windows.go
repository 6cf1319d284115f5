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
		return Refused, errNoBackend(err)
	}
	// The console sends Ctrl-C to the command too.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	r, err := p.redactor()
	if err != nil {
		return Refused, errUnchecked(err)
	}
	stdout, stderr := r.NewWriter(os.Stdout), r.NewWriter(os.Stderr)
	defer func() {
		stdout.Close()
		stderr.Close()
		if stdout.Hid() || stderr.Hid() {
			printRedactionNotice()
		}
	}()
	cmd := &exec.Cmd{Path: p.program, Args: p.argv, Env: p.env, Stdin: os.Stdin, Stdout: stdout, Stderr: stderr}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return NotExecutable, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
