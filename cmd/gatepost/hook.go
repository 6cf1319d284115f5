package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/hook"
	"gatepost/workspace/agent"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one of an agent's hooks",
		Long: "Reads the agent's payload on the standard input and answers in the form that the agent honours.\n" +
			"Agents run this command; `gatepost install` registers it.\n\nAgents: " + strings.Join(agent.Names(), ", ") + ".",
		Example:   "  gatepost hook claude <payload.json",
		Args:      cobra.ExactArgs(1),
		ValidArgs: agent.Names(),
		RunE:      func(_ *cobra.Command, args []string) error { return runHook(args) },
	}
}

// isHookCall reports whether the arguments start with "hook" and do not ask for
// help. A wrong form counts too, since it must block the call: most agents would
// run that after an ordinary failure.
func isHookCall(args []string) bool {
	if len(args) == 0 || args[0] != "hook" {
		return false
	}
	wantsHelp := len(args) == 2 && (args[1] == "--help" || args[1] == "-h")
	return !wantsHelp
}

// runHook answers the payload on the standard input. args should be one agent's name.
func runHook(args []string) error {
	return exitCode(hook.Run(strings.Join(args, " "), os.Stdin, os.Stdout, os.Stderr))
}
