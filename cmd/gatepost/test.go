package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/check"
)

func testCommand() *cobra.Command {
	var flags policyFlags
	var managed string
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Check a project's policy against the verdicts that you expect",
		Long: `Each line of a file is a verdict and a command or call. Nothing is run.

  allow         go test ./...
  ask(network)  git push
  deny          read: config/master.key
  ask|deny      {"tool": "shell", "input": {"command": "cd ..\nrm -r other"}}

A verdict may name its kind of finding in brackets, or give alternatives. Before a
colon stands a tool: read, list, write, edit or delete with a path, search with a
pattern, webfetch with a URL, websearch with a query, mcp with SERVER:TOOL, skill or
agent with a name, or shell with a command. Paths are relative to the project's root.

The lines "mode NAME", "mode default", "cwd DIR" and "trusted false" apply to those
after them. # starts a comment, also at the end of a line that is not JSON.

The project counts as trusted and its settings as accepted. Your own settings are
left out, and managed ones apply. Exits with 1 if a verdict differs, and 2 if a file
is wrong or expects nothing, or the settings have a problem.`,
		Example: `  gatepost test .gatepost/expected.txt
  gatepost test --managed deploy/gatepost.json policy/*.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			ok, err := runExpectations(cmd, &flags, managed, files)
			if err != nil {
				printError(err)
				return exitCode(2)
			}
			if !ok {
				return exitCode(1)
			}
			return nil
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&managed, "managed", "", "a `FILE` that stands in for the managed settings")
	return cmd
}

func runExpectations(cmd *cobra.Command, flags *policyFlags, managed string, files []string) (ok bool, err error) {
	if len(files) == 0 {
		return false, errors.New("name a file of expected verdicts: gatepost test .gatepost/expected.txt")
	}
	c, err := newContext(cmd)
	if err != nil {
		return false, err
	}
	if err := flags.apply(c); err != nil {
		return false, err
	}
	ws, err := c.workspace()
	if err != nil {
		return false, err
	}
	return check.RunExpectations(ws, check.ExpectOptions{
		Dir:          c.dir,
		Mode:         flags.mode,
		Trusted:      flags.trusted || !cmd.Flags().Changed("trusted"),
		UserSettings: flags.settings != "",
		Managed:      managed,
	}, files, c.stdout)
}
