package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/launch"
	"gatepost/rpc/control"
	"gatepost/workspace/file"
	"gatepost/workspace/sandbox"
)

func execCommand() *cobra.Command {
	var c launch.Command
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
			status := launch.Refused
			dirs, err := file.DirsFromEnv()
			if cmd.Flags().Changed("command") == (len(args) > 0) {
				err = errors.New("give either a program after -- or a shell line with -c")
			} else if err == nil {
				c.Argv, c.Headless = args, control.Headless()
				status, err = launch.Run(dirs, c)
			}
			if err != nil {
				fmt.Fprintln(os.Stderr, "gatepost:", err)
			}
			return exitCode(status)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&c.Line, "command", "c", "", "run this shell `LINE`")
	flags.BoolVar(&c.Network, "network", false, "let the command reach the network")
	flags.BoolVar(&c.NoSandbox, "no-sandbox", false, "run the command outside the sandbox")
	flags.StringVar(&c.Ticket, "ticket", "", "what the gate knew when it allowed the command")
	flags.BoolVar(&sweep, "sweep", false, "remove the placeholders of a sandbox that was killed")
	flags.Lookup("ticket").Hidden, flags.Lookup("sweep").Hidden = true, true
	return cmd
}
