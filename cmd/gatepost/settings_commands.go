package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
	"gatepost/workspace/state"
)

// exitConfig is EX_CONFIG of sysexits.h.
const exitConfig = 78

func settingsCommands() []*cobra.Command { return []*cobra.Command{trustCommand(), configCommand()} }

// openSettings opens the workspace that the command's --root and --settings
// name, if it has them. Only the user can open it for changing.
func openSettings(cmd *cobra.Command, changing bool) (*workspace.Workspace, error) {
	dirs, err := file.DirsFromEnv()
	if err == nil && changing {
		err = state.RefuseAgent(dirs)
	}
	if err != nil {
		return nil, err
	}
	opts := workspace.Options{Dirs: dirs, ReadOnly: !changing}
	opts.SettingsFile, _ = cmd.Flags().GetString("settings")
	if root, _ := cmd.Flags().GetString("root"); root != "" {
		opts.Roots = []string{root}
	} else {
		opts.Roots, _ = cmd.Flags().GetStringArray("root")
	}
	return workspace.Open(opts)
}

// reportProblems prints the problems of the settings, and counts them.
func reportProblems(cmd *cobra.Command, snapshot *settings.Snapshot) int {
	problems := slices.Concat(snapshot.Problems, policy.Problems(snapshot))
	for _, p := range problems {
		fmt.Fprintln(cmd.ErrOrStderr(), display.Visible(p.String()))
	}
	return len(problems)
}

// addStrictConfig gives root and all its subcommands the --strict-config flag.
func addStrictConfig(root *cobra.Command) {
	strict := root.PersistentFlags().Bool("strict-config", false, "exit with status 78 if the settings have any problem")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// An agent would run the call after a hook that exits with 78.
		if !*strict || cmd.Name() == "hook" {
			return nil
		}
		ws, err := openSettings(cmd, false)
		if err == nil && reportProblems(cmd, ws.At("").Settings) > 0 {
			return exitCode(exitConfig)
		}
		return err
	}
}

// sayLine prints one line in which nothing from a path or a file can act on the terminal.
func sayLine(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.OutOrStdout(), display.Visible(fmt.Sprintf(format, args...)))
}
