package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/check"
)

func testCommand() *cobra.Command {
	var flags policyFlags
	var opts check.ExpectOptions
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Check a project's policy against the verdicts that you expect",
		Long: `Each line of a file is a verdict and a command or call. Nothing is run.

  allow         go test ./...
  ask(network)  git push
  deny          read: config/master.key

The project counts as trusted and its settings as accepted. Your own settings
are left out. Exits with 1 if a verdict differs, and 2 if a file is wrong.`,
		Example: `  gatepost test .gatepost/expected.txt
  gatepost test --managed deploy/gatepost.json policy/*.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			stderr := cmd.ErrOrStderr()
			ok, err := runExpectations(cmd, flags, opts, files)
			if err != nil {
				fmt.Fprintln(stderr, "gatepost:", err)
				return exitCode(2)
			} else if !ok {
				return exitCode(1)
			}
			return nil
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&opts.Managed, "managed", "", "a `FILE` that stands in for the managed settings")
	return cmd
}

func runExpectations(cmd *cobra.Command, flags policyFlags, opts check.ExpectOptions, files []string) (bool, error) {
	if len(files) == 0 {
		return false, errors.New("name a file of expected verdicts: gatepost test .gatepost/expected.txt")
	}
	// The mode and the settings are checked by expect.Run, for the policy under test.
	opts.Mode, flags.mode = flags.mode, ""
	cmd.SetErr(io.Discard)
	c, err := flags.checker(cmd)
	if err != nil {
		return false, err
	}
	opts.Dir, opts.Trusted, opts.UserSettings = c.Cwd, flags.trusted || !cmd.Flags().Changed("trusted"), flags.settings != ""
	return check.RunExpectations(c.Workspace, opts, files, cmd.OutOrStdout())
}
