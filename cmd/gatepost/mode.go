package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
)

type modeFlags struct {
	session   string
	save, yes bool
}

func modeCommand() *cobra.Command {
	var f modeFlags
	cmd := &cobra.Command{
		Use:   "mode [MODE]",
		Short: "Show or switch a session's mode",
		Long: `Show or switch a session's mode: plan, ask, edits, smart, reversible, auto,
auto-plus, full, or a profile from your settings. "default" follows the settings again.`,
		Example: "  gatepost mode\n  gatepost mode plan\n  gatepost mode edits --session 3fa4\n  gatepost mode ask --save",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withContext(f.run),
	}
	sessionFlag(cmd, &f.session, lastSessionHere)
	cmd.Flags().BoolVar(&f.save, "save", false, "set defaultPermission in your settings instead")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "confirm a switch to full")
	cmd.MarkFlagsMutuallyExclusive("session", "save")
	return cmd
}

func (f *modeFlags) run(c *verbContext, args []string) error {
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	if f.save {
		if len(args) == 0 {
			return printDefaultMode(c, dir)
		}
		return f.switchMode(c, func(confirmed bool) (wire.Outcome, error) { return c.control().SaveMode(dir, args[0], confirmed) })
	}

	session, err := c.control().Current(f.session, dir)
	switch {
	case errors.Is(err, control.ErrNoSession) && len(args) == 0:
		return printDefaultMode(c, dir)
	case errors.Is(err, control.ErrNoSession):
		err = fmt.Errorf("%w; --session names one elsewhere, and --save sets the mode of future sessions", err)
	}
	if err != nil && len(args) > 0 {
		// An agent is told that it may not, rather than how to name a session.
		return cmp.Or(c.refuseAgent(), err)
	}
	if err != nil {
		return err
	}
	if f.session == "" {
		defer mentionOtherSessions(c, dir, session)
	}
	if len(args) == 0 {
		c.printf("%s\n", session.Mode)
		return nil
	}
	return f.switchMode(c, func(confirmed bool) (wire.Outcome, error) { return c.control().SetMode(session.ID, args[0], confirmed) })
}

// printDefaultMode prints the mode that a new session in dir would get.
func printDefaultMode(c *verbContext, dir string) error {
	status, err := c.control().Status(dir)
	if err != nil {
		return err
	}
	c.printf("%s\n", status.Mode)
	return nil
}

// switchMode calls set, and calls it again if it wants a confirmation and the user gives that.
func (f *modeFlags) switchMode(c *verbContext, set func(confirmed bool) (wire.Outcome, error)) error {
	if err := c.refuseAgent(); err != nil {
		return err
	}
	outcome, err := set(f.yes)
	if err != nil || outcome.Confirm == "" {
		return c.printOutcome(outcome, err)
	}
	err = c.confirm(outcome.Confirm)
	if errors.Is(err, errNoTerminal) {
		return errors.New(outcome.Confirm + " Add --yes to confirm")
	}
	if err != nil {
		return err
	}
	return c.printOutcome(set(true))
}

// mentionOtherSessions says which of the checkout's sessions a command left out.
func mentionOtherSessions(c *verbContext, dir string, chosen wire.Session) {
	here, _ := c.control().SessionsIn(dir) // Current has just read them
	if len(here) < 2 {
		return
	}
	fmt.Fprintf(c.stderr, "That is only %s, which called last. --session names another:\n", chosen.Label)
	for _, other := range here[:min(len(here), 6)] {
		if other.ID != chosen.ID {
			fmt.Fprintf(c.stderr, "  %s: %s\n", other.Label, other.Detail)
		}
	}
}
