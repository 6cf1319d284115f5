package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/socket"
	"gatepost/workspace/display"
)

func proposeCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "propose PATCH --reason TEXT",
		Short: "Ask the user to change their settings (for agents)",
		Long: `Show the user a change to their settings, which is saved only if they choose Apply.
PATCH is a JSON object, or - to read one: each key, which may be dotted, gets
that whole value, and null removes it. With no editor open, the change is only printed.`,
		Example: `  gatepost config propose '{"presets": ["git-local"]}' --reason "Every commit asks"`,
		Args:    cobra.ExactArgs(1),
		RunE: withControl(func(c *controller, args []string) error {
			proposal := &gate.Proposal{Caller: gate.Caller{Cwd: c.cwd}, Patch: args[0], Reason: reason}
			if args[0] == "-" {
				patch, err := io.ReadAll(io.LimitReader(c.cmd.InOrStdin(), policy.MaxCommand+1))
				if err != nil {
					return err
				} else if len(patch) > policy.MaxCommand {
					return errors.New("the patch is larger than the limit of 1 MiB")
				}
				proposal.Patch = string(patch)
			}
			ctx, stop := signal.NotifyContext(c.cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			answer, err := gate.Answer{}, socket.ErrNoWindow
			if !control.Headless() {
				answer, err = socket.Propose(ctx, c.dirs, proposal)
			}
			if errors.Is(err, socket.ErrNoWindow) {
				answer = gate.New(c.Control, nil).Propose(ctx, proposal)
			} else if err != nil {
				return err
			}
			c.printf("%s\n", display.VisibleLines(answer.Reason))
			if answer.Decision.Decision != policy.Allow {
				return exitCode(1)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why the change is needed, for the user")
	_ = cmd.MarkFlagRequired("reason")
	return cmd
}
