package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
)

func agentCommands() []*cobra.Command {
	return []*cobra.Command{installCommand(), uninstallCommand(), doctorCommand(), hookCommand()}
}

// runHook handles "gatepost hook AGENT". Every other form but a request for
// help blocks the call: most agents would run it after an ordinary failure.
func runHook(args []string) (handled bool, err error) {
	if len(args) == 0 || args[0] != "hook" || len(args) == 2 && (args[1] == "--help" || args[1] == "-h") {
		return false, nil
	}
	return true, exitCode(hook.Run(strings.Join(args[1:], " "), os.Stdin, os.Stdout, os.Stderr))
}

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one of an agent's hooks",
		Long: "Reads the agent's payload on the standard input and answers in the form that the agent honours.\n" +
			"Agents run this command; `gatepost install` registers it.\n\nAgents: " + strings.Join(agent.Names(), ", ") + ".",
		Example:   "  gatepost hook claude <payload.json",
		Args:      cobra.ExactArgs(1),
		ValidArgs: agent.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := runHook([]string{"hook", args[0]})
			return err
		},
	}
}
