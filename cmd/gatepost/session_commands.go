package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
)

const lastHere = "the last one in this checkout"

func modeCommand() *cobra.Command {
	var name string
	var save, yes bool
	cmd := &cobra.Command{
		Use:   "mode [MODE]",
		Short: "Show or switch a session's mode",
		Long: `Show or switch a session's mode: plan, ask, edits, smart, auto, auto-plus, full,
or a profile from your settings. "default" follows the settings again.`,
		Example: "  gatepost mode\n  gatepost mode plan\n  gatepost mode edits --session 3fa4\n  gatepost mode ask --save",
		Args:    cobra.MaximumNArgs(1),
		RunE: withControl(func(c *controller, args []string) error {
			session, err := c.Current(name, c.cwd)
			unused := errors.Is(err, control.ErrNoSession)
			if err == nil && name == "" && !save {
				defer c.mentionOthers(session)
			}
			switch {
			case len(args) == 0 && (unused || save):
				status, err := c.Status(c.cwd)
				if err == nil {
					c.printf("%s\n", status.Mode)
				}
				return err
			case len(args) == 0 && err == nil:
				c.printf("%s\n", session.Mode)
				return nil
			case len(args) == 0:
				return err
			}
			set := func(confirmed bool) (wire.Outcome, error) {
				if save {
					return c.SaveMode(c.cwd, args[0], confirmed)
				} else if unused {
					return wire.Outcome{}, fmt.Errorf("%w; --session names one elsewhere, and --save sets the mode of future sessions", err)
				} else if err != nil {
					return wire.Outcome{}, err
				}
				return c.SetMode(session.ID, args[0], confirmed)
			}
			return c.change(func() (wire.Outcome, error) {
				outcome, err := set(yes)
				if err != nil || outcome.Confirm == "" {
					return outcome, err
				} else if !c.interactive() {
					return outcome, errors.New(outcome.Confirm + " Add --yes to confirm")
				} else if err := c.confirm(outcome.Confirm); err != nil {
					return outcome, err
				}
				return set(true)
			})
		}),
	}
	sessionFlag(cmd, &name, lastHere)
	cmd.Flags().BoolVar(&save, "save", false, "set defaultPermission in your settings instead")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "confirm a switch to full")
	cmd.MarkFlagsMutuallyExclusive("session", "save")
	return cmd
}

// mentionOthers says which of the checkout's sessions a command left out.
func (c *controller) mentionOthers(chosen wire.Session) {
	here, _ := c.SessionsIn(c.cwd) // Current has just read them
	if len(here) < 2 {
		return
	}
	c.cmd.PrintErrf("That is only %s, which called last. --session names another:\n", chosen.Label)
	for _, other := range here[:min(len(here), 6)] {
		if other.ID != chosen.ID {
			c.cmd.PrintErrf("  %s: %s\n", other.Label, other.Detail)
		}
	}
}

// listCommand makes a command that lists, with or without the word "list".
func listCommand(cmd *cobra.Command, none string, list func(*controller) ([]wire.Item, error)) *cobra.Command {
	asJSON := cmd.PersistentFlags().Bool("json", false, "list as JSON")
	cmd.Args = cobra.NoArgs
	cmd.RunE = withControl(func(c *controller, _ []string) error {
		items, err := list(c)
		if err != nil {
			return err
		}
		return c.printItems(items, *asJSON, none)
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the " + cmd.Use, Args: cobra.NoArgs, RunE: cmd.RunE})
	return cmd
}

func grantsCommand() *cobra.Command {
	var name string
	var all bool
	cmd := listCommand(&cobra.Command{
		Use:     "grants",
		Short:   "List or revoke what you allowed for a session",
		Example: "  gatepost grants\n  gatepost grants revoke k3v9q2xa\n  gatepost grants revoke --all --session 3fa4",
	}, "No session has a grant.", func(c *controller) ([]wire.Item, error) { return c.Grants(name) })
	sessionFlag(cmd, &name, "all")
	revoke := &cobra.Command{
		Use:   "revoke ID | --all",
		Short: "Revoke one grant, or all",
		Args:  cobra.MaximumNArgs(1),
		RunE: withControl(func(c *controller, args []string) error {
			id := strings.Join(args, "")
			if all == (id != "") {
				return errors.New("give either the id of a grant, from `gatepost grants`, or --all")
			}
			return c.change(func() (wire.Outcome, error) { return c.Revoke(name, id) })
		}),
	}
	revoke.Flags().BoolVar(&all, "all", false, "revoke every grant")
	cmd.AddCommand(revoke)
	return cmd
}

func rulesCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{
		Use:     "rules",
		Short:   "List the rules in force here, or remove a saved one",
		Example: "  gatepost rules\n  gatepost rules remove 5c01d7e2",
	}, "No rule is in force here.", func(c *controller) ([]wire.Item, error) { return c.Rules(c.cwd) })
	cmd.AddCommand(&cobra.Command{
		Use:   "remove ID",
		Short: "Remove a rule from your settings",
		Args:  cobra.ExactArgs(1),
		RunE: withControl(func(c *controller, args []string) error {
			return c.change(func() (wire.Outcome, error) { return c.RemoveRule(c.cwd, args[0]) })
		}),
	})
	return cmd
}

func addDirCommand() *cobra.Command {
	var name string
	var remove, save bool
	cmd := &cobra.Command{
		Use:     "add-dir [DIR]",
		Short:   "Let a session treat another directory as part of its project",
		Example: "  gatepost add-dir ../library\n  gatepost add-dir --remove ../library\n  gatepost add-dir --save ~/code/library\n  gatepost add-dir",
		Args:    cobra.MaximumNArgs(1),
		RunE: withControl(func(c *controller, args []string) error {
			if len(args) == 0 && (remove || save) {
				return errors.New("name the directory")
			} else if len(args) == 0 {
				items, err := c.Directories(name, c.cwd)
				if err != nil {
					return err
				}
				return c.printItems(items, false, "There are no extra directories.")
			}
			return c.change(func() (wire.Outcome, error) {
				dir, err := filepath.Abs(c.dirs.Expand(args[0]))
				if err != nil {
					return wire.Outcome{}, err
				} else if save {
					return c.SaveDirectory(c.cwd, dir)
				}
				session, err := c.Current(name, c.cwd)
				if errors.Is(err, control.ErrNoSession) && !remove {
					return wire.Outcome{}, fmt.Errorf("%w; --session names one elsewhere, and --save adds the directory for future sessions", err)
				} else if err != nil {
					return wire.Outcome{}, err
				}
				return c.SetDirectory(session.ID, dir, !remove)
			})
		}),
	}
	sessionFlag(cmd, &name, lastHere)
	cmd.Flags().BoolVar(&remove, "remove", false, "take the directory away from the session again")
	cmd.Flags().BoolVar(&save, "save", false, "add it to additionalDirectories in your settings instead")
	cmd.MarkFlagsMutuallyExclusive("save", "session")
	cmd.MarkFlagsMutuallyExclusive("save", "remove")
	return cmd
}

func approveCommand() *cobra.Command {
	var name, choice string
	var show, yes bool
	cmd := &cobra.Command{
		Use:   "approve",
		Short: "Let the last call that nobody could approve be retried once",
		Long: `Show the last call that was denied for want of someone to ask, or by the reviewer,
and let the agent retry exactly that call once within ten minutes. This is how
to answer an agent that cannot ask when no editor is open. It never lifts a
deny rule or any other refusal.`,
		Example: "  gatepost approve\n  gatepost approve --for session\n  gatepost approve --show",
		Args:    cobra.NoArgs,
		RunE: withControl(func(c *controller, _ []string) error {
			present := func() (control.Denial, error) {
				denial, err := c.LastDenial(name, c.cwd)
				if err == nil {
					c.printf("%s\n\n    %s\n\n", denial.Summary, strings.ReplaceAll(denial.Subject.Full, "\n", "\n    "))
				}
				if lasting := lastingChoices(denial); len(lasting) > 0 && !slices.Contains(lasting, choice) {
					c.printf("To allow it for longer, use --for %s.\n", strings.Join(lasting, " or "))
				}
				return denial, err
			}
			if show {
				_, err := present()
				return err
			}
			return c.change(func() (wire.Outcome, error) {
				denial, err := present()
				covers, offered := denial.Covers[choice]
				switch {
				case err != nil:
				case !offered:
					err = fmt.Errorf("--for %s is not offered for this call; leave it out to approve the call once", choice)
				case c.interactive() && !yes:
					err = c.confirm("Allow " + covers + "?")
				default:
					c.printf("Allowing %s.\n", covers)
				}
				if err != nil {
					return wire.Outcome{}, err
				}
				return c.Retry(denial.ID, choice)
			})
		}),
	}
	sessionFlag(cmd, &name, "any, this project's first")
	cmd.Flags().StringVar(&choice, "for", wire.AllowOnce, "how far the approval reaches: once, session, project or everywhere")
	cmd.Flags().BoolVar(&show, "show", false, "only show the call")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask on a terminal")
	return cmd
}

func lastingChoices(denial control.Denial) []string {
	return slices.DeleteFunc([]string{wire.AllowSession, wire.AllowProject, wire.AllowEverywhere},
		func(choice string) bool { return denial.Covers[choice] == "" })
}
