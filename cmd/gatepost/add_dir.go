package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
)

type addDirFlags struct {
	session      string
	remove, save bool
}

func addDirCommand() *cobra.Command {
	var f addDirFlags
	cmd := &cobra.Command{
		Use:     "add-dir [DIR]",
		Short:   "Let a session treat another directory as part of its project",
		Example: "  gatepost add-dir ../library\n  gatepost add-dir --remove ../library\n  gatepost add-dir --save ~/code/library\n  gatepost add-dir",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withContext(f.run),
	}
	sessionFlag(cmd, &f.session, lastSessionHere)
	cmd.Flags().BoolVar(&f.remove, "remove", false, "take the directory away from the session again")
	cmd.Flags().BoolVar(&f.save, "save", false, "add it to additionalDirectories in your settings instead")
	cmd.MarkFlagsMutuallyExclusive("save", "session")
	cmd.MarkFlagsMutuallyExclusive("save", "remove")
	return cmd
}

func (f *addDirFlags) run(c *verbContext, args []string) error {
	cwd, err := c.workDir()
	if err != nil {
		return err
	}
	if len(args) > 0 {
		return c.printOutcome(f.change(c, cwd, args[0]))
	}
	if f.remove || f.save {
		return errors.New("name the directory")
	}
	items, err := c.control().Directories(f.session, cwd)
	if err != nil {
		return err
	}
	c.printItems(items, "There are no extra directories.")
	return nil
}

func (f *addDirFlags) change(c *verbContext, cwd, path string) (wire.Outcome, error) {
	if err := c.refuseAgent(); err != nil {
		return wire.Outcome{}, err
	}
	dir, err := filepath.Abs(c.dirs.Expand(path))
	if err != nil {
		return wire.Outcome{}, err
	}
	if f.save {
		return c.control().SaveDirectory(cwd, dir)
	}
	session, err := c.control().Current(f.session, cwd)
	if errors.Is(err, control.ErrNoSession) && !f.remove {
		err = fmt.Errorf("%w; --session names one elsewhere, and --save adds the directory for future sessions", err)
	}
	if err != nil {
		return wire.Outcome{}, err
	}
	return c.control().SetDirectory(session.ID, dir, !f.remove)
}
