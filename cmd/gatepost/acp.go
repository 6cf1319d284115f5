package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatepost/rpc/acp"
)

func acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "acp -- AGENT [ARG...]",
		Short: "Stand between an Agent Client Protocol editor and an agent",
		Long: `Give this to your editor as the agent's command. Gatepost judges the agent's
permission requests and its file and terminal requests, and asks in that editor.`,
		Example: "  gatepost acp -- my-agent --acp",
		RunE:    withContext(runACP),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runACP(c *verbContext, args []string) error {
	if len(args) == 0 {
		return errors.New("name the agent to start: gatepost acp -- AGENT [ARG...]")
	}
	ctx, stop := signal.NotifyContext(c.cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so the agent is ended even if the editor has gone
	status, err := acp.Run(ctx, c.dirs, args, os.Stdin, os.Stdout, os.Stderr)
	if status != 0 {
		return exitCode(status)
	}
	return err
}
