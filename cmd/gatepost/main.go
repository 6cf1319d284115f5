// Command gatepost is a permission gate for coding agents.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
)

// exitCode ends the process with that status and no message.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	err := run(os.Args[1:])
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "gatepost:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	// A hook precedes every tool call, so it skips building the command tree.
	if handled, err := runHook(args); handled {
		return err
	}
	root := rootCommand()
	root.SetArgs(args)
	return root.Execute()
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gatepost",
		Short: "One permission gate for every coding agent",
		Long:  "Gatepost judges the tool calls of coding agents: nothing risky runs silently, and nothing harmless asks.",
		Example: `  gatepost check 'git status && rm -rf build'   explain a verdict
  gatepost trust .                               let edits and checks run here
  gatepost install claude                        put the gate in front of an agent`,
		Version:       release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(slices.Concat(
		judgeCommands(), agentCommands(), serverCommands(), controlCommands(),
		settingsCommands(), resourceCommands(), layerCommands(),
	)...)
	addStrictConfig(root)
	return root
}
