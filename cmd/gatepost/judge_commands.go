package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/cmd/gatepost/internal/check"
	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

func judgeCommands() []*cobra.Command { return []*cobra.Command{checkCommand()} }

// policyFlags select the policy that a command judges by.
type policyFlags struct {
	root, settings, mode string
	trusted              bool
}

func (f *policyFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.root, "root", "", "the project's `DIR` (default: the enclosing repository)")
	flags.StringVar(&f.settings, "settings", "", "a `FILE` that stands in for your settings")
	flags.StringVar(&f.mode, "mode", "", "judge in this mode or profile")
	flags.BoolVar(&f.trusted, "trusted", false, "take the project as trusted, or with =false as untrusted")
}

func (f *policyFlags) checker(cmd *cobra.Command) (*check.Checker, error) {
	dirs, err := file.DirsFromEnv()
	if err != nil {
		return nil, err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	opts := workspace.Options{Dirs: dirs, ReadOnly: true}
	if cmd.Flags().Changed("trusted") {
		opts.Trusted = &f.trusted
	}
	if f.settings != "" {
		if _, err := os.Stat(f.settings); err != nil {
			return nil, fmt.Errorf("--settings: %w", err)
		}
		opts.SettingsFile = file.Join(cwd, f.settings)
	}
	if f.root != "" {
		root := filepath.Clean(file.Join(cwd, f.root))
		if !file.Enterable(root) {
			return nil, fmt.Errorf("--root: %s is not a directory that you can enter", display.Visible(root))
		}
		realRoot, _ := file.Real(root)
		if real, _ := file.Real(cwd); !file.Within(realRoot, real) {
			cwd = root
		}
		opts.Roots = []string{root}
	}
	ws, err := workspace.Open(opts)
	if err != nil {
		return nil, err
	}
	c := &check.Checker{Workspace: ws, Engine: policy.New(ws), Cwd: cwd, Session: policy.Session{Mode: f.mode}}
	view := ws.At(cwd)
	if f.mode != "" && !policy.KnownMode(view.Settings, f.mode) {
		return nil, fmt.Errorf("--mode: %q is neither a profile nor one of %s", f.mode, strings.Join(policy.Names(policy.Modes()), ", "))
	}
	for _, problem := range append(policy.Problems(view.Settings), view.Settings.Problems...) {
		fmt.Fprintln(cmd.ErrOrStderr(), "gatepost:", display.Visible(problem.String()))
	}
	return c, nil
}

func checkCommand() *cobra.Command {
	var flags policyFlags
	var asJSON, batch, status bool
	cmd := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Explain the verdict on a shell command, without running it",
		Example: `  gatepost check 'git status && rm -rf build'
  gatepost check --mode plan --json 'go test ./...'
  echo '{"tool":"read","input":{"path":".env"}}' | gatepost check --batch`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if batch && len(args) > 0 {
				return errors.New("--batch reads its calls from standard input, and takes no command")
			} else if !batch && (len(args) != 1 || strings.TrimSpace(args[0]) == "") {
				return errors.New("give the command as one argument, in quotes: gatepost check 'git status'")
			}
			c, err := flags.checker(cmd)
			if err != nil {
				return err
			}
			var verdict policy.Verdict
			if batch {
				verdict, err = c.Batch(cmd.InOrStdin(), cmd.OutOrStdout())
			} else {
				verdict, err = checkOne(cmd, c, args[0], asJSON)
			}
			if err == nil && status && verdict != policy.Allow {
				return exitCode(1 + verdict.Rank())
			}
			return err
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the decision as JSON")
	cmd.Flags().BoolVar(&batch, "batch", false, "read one JSON call a line, and print one decision a line")
	cmd.Flags().BoolVar(&status, "exit-code", false, "exit with 0 for allow, 2 for ask and 3 for deny")
	return cmd
}

func checkOne(cmd *cobra.Command, c *check.Checker, command string, asJSON bool) (_ policy.Verdict, err error) {
	call := &policy.Call{Tool: policy.Shell, Input: policy.Input{Command: command}}
	d := c.Judge(call)
	if asJSON {
		return d.Decision, c.WriteJSON(cmd.OutOrStdout(), d)
	}
	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && cmp.Or(os.Getenv("TERM"), "dumb") != "dumb"
	return d.Decision, c.Explain(cmd.OutOrStdout(), call, d, colour)
}
