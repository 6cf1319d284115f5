package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/wire"
)

func grantsCommand() *cobra.Command {
	var session string
	var all bool
	cmd := listCommand(&cobra.Command{
		Use:     "grants",
		Short:   "List or revoke what you allowed for a session",
		Example: "  gatepost grants\n  gatepost grants revoke k3v9q2xa\n  gatepost grants revoke --all --session 3fa4",
	}, "No session has a grant.", func(c *verbContext) ([]wire.Item, error) { return c.control().Grants(session) })
	sessionFlag(cmd, &session, "all")
	revoke := &cobra.Command{
		Use:   "revoke ID | --all",
		Short: "Revoke one grant, or all",
		Args:  cobra.MaximumNArgs(1),
		RunE: withContext(func(c *verbContext, args []string) error {
			id := strings.Join(args, "")
			if all == (id != "") {
				return errors.New("give either the id of a grant, from `gatepost grants`, or --all")
			}
			if err := c.refuseAgent(); err != nil {
				return err
			}
			return c.printOutcome(c.control().Revoke(session, id))
		}),
	}
	revoke.Flags().BoolVar(&all, "all", false, "revoke every grant")
	cmd.AddCommand(revoke)
	return cmd
}
