package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/launch"
	"gatepost/rpc/control"
	"gatepost/workspace/sandbox"
)

func execCommand() *cobra.Command {
	var command launch.Command
	var sweep bool
	cmd := &cobra.Command{
		Use:   "exec [--network | --no-sandbox] (-- PROGRAM [ARG...] | -c LINE)",
		Short: "Run a command in the sandbox, with secrets redacted from its output",
		Long: `Run a command under the sandbox, shellEnvironment, shellCommandPrefix and
loginShell settings, and redact secrets from what it prints. It does not judge
the command.

The exit status is the command's own; 125 if Gatepost refused to run it, 126 if
it is not executable, and 127 if it was not found.`,
		Example: `  gatepost exec -- go test ./...
  gatepost exec -c 'npm run build && npm test'
  gatepost exec --network -- npm install`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if sweep {
				sandbox.Sweep(args)
				return nil
			}
			command.Argv = args
			status, err := runExec(cmd, command)
			if err != nil {
				printError(err)
			}
			return exitCode(status)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&command.Line, "command", "c", "", "run this shell `LINE`")
	flags.BoolVar(&command.Network, "network", false, "let the command reach the network")
	flags.BoolVar(&command.NoSandbox, "no-sandbox", false, "run the command outside the sandbox")
	flags.StringVar(&command.Ticket, "ticket", "", "what the gate knew when it allowed the command")
	flags.BoolVar(&sweep, "sweep", false, "remove the placeholders of a sandbox that was killed")
	flags.Lookup("ticket").Hidden = true
	flags.Lookup("sweep").Hidden = true
	return cmd
}

func runExec(cmd *cobra.Command, command launch.Command) (status int, err error) {
	if cmd.Flags().Changed("command") == (len(command.Argv) > 0) {
		return launch.Refused, errors.New("give either a program after -- or a shell line with -c")
	}
	c, err := newContext(cmd)
	if err != nil {
		return launch.Refused, err
	}
	command.Headless = control.Headless()
	return launch.Run(c.dirs, command)
}
