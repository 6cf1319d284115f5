package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatepost/rpc/acp"
	"gatepost/workspace/file"
)

func acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "acp -- AGENT [ARG...]",
		Short: "Stand between an Agent Client Protocol editor and an agent",
		Long: `Give this to your editor as the agent's command. Gatepost judges the agent's
permission requests and its file and terminal requests, and asks in that editor.`,
		Example: `  gatepost acp -- gemini --acp
  gatepost acp -- opencode acp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the agent to start: gatepost acp -- gemini --acp")
			}
			dirs, err := file.DirsFromEnv()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so the agent is ended even if the editor has gone
			status, err := acp.Run(ctx, dirs, args, os.Stdin, os.Stdout, os.Stderr)
			if status != 0 {
				return exitCode(status)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
