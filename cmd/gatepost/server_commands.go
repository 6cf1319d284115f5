package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatepost/rpc/server"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

func serverCommands() []*cobra.Command { return []*cobra.Command{serveCommand(), inboxCommand()} }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server that an editor talks to",
		Long: `Run the server that an editor talks to, with LSP framing on standard input and
output. The VS Code extension, the Neovim plugin and "gatepost inbox" start it for
you; any other LSP client can too. docs/protocol.md describes the messages.`,
		Example: `  # Helix, in languages.toml:
  [language-server.gatepost]
  command = "gatepost"
  args = ["serve"]`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := file.DirsFromEnv()
			if err != nil {
				return err
			}
			if err := state.RefuseAgent(dirs); err != nil {
				return err
			}
			// Outlive a closed output long enough to deny what is waiting.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return server.Serve(ctx, server.Options{Dirs: dirs, Version: release(), In: os.Stdin, Out: os.Stdout})
		},
	}
	// LSP clients add these unasked.
	cmd.Flags().Bool("stdio", true, "")
	cmd.Flags().Int("clientProcessId", 0, "")
	cmd.Flags().Lookup("stdio").Hidden, cmd.Flags().Lookup("clientProcessId").Hidden = true, true
	return cmd
}
