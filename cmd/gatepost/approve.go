package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
)

type approveFlags struct {
	session, choice string
	show, yes       bool
}

func approveCommand() *cobra.Command {
	var f approveFlags
	cmd := &cobra.Command{
		Use:   "approve",
		Short: "Let the last call that nobody could approve be retried once",
		Long: `Show the last call that was denied for want of someone to ask, or by the reviewer,
and let the agent retry exactly that call once within ten minutes. This is how
to answer an agent that cannot ask when no editor is open. It never lifts a
deny rule or any other refusal.`,
		Example: "  gatepost approve\n  gatepost approve --for session\n  gatepost approve --show",
		Args:    cobra.NoArgs,
		RunE:    withContext(f.run),
	}
	sessionFlag(cmd, &f.session, "any, this project's first")
	cmd.Flags().StringVar(&f.choice, "for", wire.AllowOnce, "how far the approval reaches: once, session, project or everywhere")
	cmd.Flags().BoolVar(&f.show, "show", false, "only show the call")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask on a terminal")
	return cmd
}

func (f *approveFlags) run(c *verbContext, _ []string) error {
	if !f.show {
		if err := c.refuseAgent(); err != nil {
			return err
		}
	}
	dir, err := c.workDir()
	if err != nil {
		return err
	}
	denial, err := c.control().LastDenial(f.session, dir)
	if err != nil {
		return err
	}
	c.printf("%s\n\n    %s\n\n", denial.Summary, strings.ReplaceAll(denial.Subject.Full, "\n", "\n    "))
	if lasting := lastingChoices(denial); len(lasting) > 0 && !slices.Contains(lasting, f.choice) {
		c.printf("To allow it for longer, use --for %s.\n", strings.Join(lasting, " or "))
	}
	if f.show {
		return nil
	}

	covers, offered := denial.Covers[f.choice]
	if !offered {
		return fmt.Errorf("--for %s is not offered for this call; leave it out to approve the call once", f.choice)
	}
	if f.yes || !isTerminal(os.Stdin) {
		c.printf("Allowing %s.\n", covers)
	} else if err := c.confirm("Allow " + covers + "?"); err != nil {
		return err
	}
	return c.printOutcome(c.control().Retry(denial.ID, f.choice))
}

// lastingChoices returns the offered values of --for that reach beyond one call.
func lastingChoices(denial control.Denial) []string {
	return slices.DeleteFunc([]string{wire.AllowSession, wire.AllowProject, wire.AllowEverywhere},
		func(choice string) bool { return denial.Covers[choice] == "" })
}
