package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/state"
)

func controlCommands() []*cobra.Command {
	return []*cobra.Command{
		statusCommand(), modeCommand(), grantsCommand(), rulesCommand(), addDirCommand(), approveCommand(), logCommand(),
	}
}

// controller is what the commands of the control plane work with.
type controller struct {
	*control.Control
	dirs file.Dirs
	cwd  string
	cmd  *cobra.Command
}

// withControl adapts the body of such a command to cobra.
func withControl(body func(c *controller, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dirs, err := file.DirsFromEnv()
		if err != nil {
			return err
		}
		cwd, err := os.Getwd()
		if err != nil {
			return err
		}
		warn := func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), display.Visible(message)) }
		return body(&controller{control.New(control.Options{Dirs: dirs, Warn: warn}), dirs, cwd, cmd}, args)
	}
}

// change runs something that only the user may do, and prints its outcome.
func (c *controller) change(do func() (wire.Outcome, error)) error {
	if err := state.RefuseAgent(c.dirs); err != nil {
		return err
	}
	outcome, err := do()
	if err == nil {
		c.printf("%s\n", outcome.Message)
	}
	return err
}

func (c *controller) printf(format string, args ...any) {
	fmt.Fprintf(c.cmd.OutOrStdout(), format, args...)
}

func (c *controller) printJSON(value any) error {
	err := json.MarshalWrite(c.cmd.OutOrStdout(), value, jsontext.AllowInvalidUTF8(true))
	c.printf("\n")
	return err
}

// printItems prints a list under its headings, with the ids that can be removed.
func (c *controller) printItems(items []wire.Item, asJSON bool, none string) error {
	if asJSON {
		return c.printJSON(items)
	} else if len(items) == 0 {
		c.printf("%s\n", none)
	}
	for i, item := range items {
		if i == 0 || item.Group != items[i-1].Group {
			c.printf("%s\n", item.Group)
		}
		if !item.Removable {
			item.ID = "-"
		}
		if item.Detail != "" {
			item.Label += " (" + item.Detail + ")"
		}
		c.printf("  %-8s  %s\n", item.ID, item.Label)
	}
	return nil
}

func (c *controller) interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// confirm asks on the terminal, and returns an error for anything but a yes.
func (c *controller) confirm(question string) error {
	c.printf("%s [y/N] ", question)
	line, err := bufio.NewReader(c.cmd.InOrStdin()).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

func sessionFlag(cmd *cobra.Command, name *string, otherwise string) {
	cmd.PersistentFlags().StringVar(name, "session", "", "a session's `id`, or the start of it (default: "+otherwise+")")
}
