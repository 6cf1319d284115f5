package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/preview"
	"gatepost/workspace/state"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust [DIR]",
		Short: "Trust a project's folder",
		Long: "In an untrusted folder only plain reads run unasked, because its files can make an edit, a test\n" +
			"or git run code. Without DIR this trusts the enclosing repository. Worktrees share its trust.",
		Example: "  gatepost trust\n  gatepost trust ~/code/shop\n  gatepost trust list\n  gatepost trust revoke ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withContext(runTrust),
	}
	accept := &cobra.Command{
		Use:   "accept [DIR]",
		Short: "Review and accept project settings that loosen the gate",
		Long: "A project's .gatepost/settings.json can always tighten. What it loosens applies once you have\n" +
			"accepted exactly that content. This shows what changed since you last did, and asks.",
		Example: "  gatepost trust accept\n  gatepost trust accept --yes ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withContext(runTrustAccept),
	}
	accept.Flags().BoolP("yes", "y", false, "accept without asking")
	cmd.AddCommand(accept, &cobra.Command{
		Use:     "list",
		Short:   "List the folders that are trusted or marked untrusted",
		Example: "  gatepost trust list",
		Args:    cobra.NoArgs,
		RunE:    withContext(runTrustList),
	}, &cobra.Command{
		Use:     "revoke [DIR]",
		Short:   "Forget a folder's trust, and the settings accepted in it",
		Example: "  gatepost trust revoke\n  gatepost trust revoke ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withContext(runTrustRevoke),
	})
	return cmd
}

// folderToTrust opens the workspace for the user, and returns
// the folder that args name, or else the current project's top.
func folderToTrust(c *verbContext, args []string, mustExist bool) (*workspace.Workspace, string, error) {
	if err := c.refuseAgent(); err != nil {
		return nil, "", err
	}
	ws, err := c.workspace()
	if err != nil {
		return nil, "", err
	}
	if len(args) == 0 {
		v := ws.At("")
		if mustExist && len(v.Roots) == 0 {
			err = fmt.Errorf("%s holds all your files; run this in a project, or name the folder", display.Visible(v.Top))
		}
		return ws, v.Top, err
	}
	if info, err := os.Stat(args[0]); args[0] == "" || mustExist && (err != nil || !info.IsDir()) {
		return nil, "", fmt.Errorf("there is no folder %q", args[0])
	}
	return ws, args[0], nil
}

func runTrust(c *verbContext, args []string) error {
	ws, dir, err := folderToTrust(c, args, true)
	if err != nil {
		return err
	}
	if err := ws.Trust(dir, true); err != nil {
		return err
	}
	if err := ws.SetRoots([]string{dir}); err != nil {
		return err
	}
	v := ws.At(dir)
	if !v.Trusted {
		c.say("Saved, but %s stays untrusted: your editor marked it so, and that wins.", v.Root)
		c.say("Trust it in the editor, or drop the mark with `gatepost trust revoke` and trust it again.")
		return nil
	}
	c.say("Trusted %s", v.Root)
	if len(v.Settings.Pending) > 0 {
		c.say("Its settings loosen the gate. Review them with `gatepost trust accept` in that folder.")
	}
	return nil
}

func runTrustList(c *verbContext, _ []string) error {
	roots, err := state.LoadTrust(c.dirs)
	if err == nil && len(roots) == 0 {
		c.say("No folder is trusted yet. Run `gatepost trust` in a project.")
	}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		standing, by := "untrusted", "you"
		if roots[root].Trusted() {
			standing = "trusted"
		}
		if roots[root].Editor != nil {
			by = "editor"
		}
		c.say("%-9s  %-6s  %s", standing, by, root)
	}
	return err
}

func runTrustRevoke(c *verbContext, args []string) error {
	ws, dir, err := folderToTrust(c, args, false)
	if err != nil {
		return err
	}
	root := workspace.Canonical(dir)
	found, err := state.ForgetTrust(c.dirs, root)
	if top := ws.At(dir).Top; err == nil && workspace.Canonical(top) == root && top != root {
		var marked bool // an editor's "untrusted" is stored for the worktree itself
		marked, err = state.ForgetTrust(c.dirs, top)
		found = found || marked
	}
	if err != nil {
		return err
	}
	ws.Invalidate()
	switch v := ws.At(dir); {
	case v.Trusted && !found:
		return fmt.Errorf("%s is trusted as part of %s; revoke that", display.Visible(root), display.Visible(v.Root))
	case !found:
		return fmt.Errorf("nothing is stored for %s; see `gatepost trust list`", display.Visible(root))
	case v.Trusted:
		c.say("Forgot %s, but it is still trusted as part of %s", root, v.Root)
	default:
		c.say("Revoked %s", root)
	}
	return nil
}

func runTrustAccept(c *verbContext, args []string) error {
	ws, dir, err := folderToTrust(c, args, true)
	if err != nil {
		return err
	}
	v := ws.At(dir)
	if !v.Trusted {
		return fmt.Errorf("%s is not trusted; run `gatepost trust` there first", display.Visible(v.Root))
	}
	c.warnOfSettings(v.Settings)
	if len(v.Settings.Pending) == 0 {
		c.say("Nothing awaits acceptance in %s", v.Root)
	}
	yes, _ := c.cmd.Flags().GetBool("yes")
	for _, p := range v.Settings.Pending {
		fmt.Fprint(c.stdout, display.VisibleLines(preview.Text(display.Visible(p.File), p.Old, p.New).Unified))
		if !yes {
			err := c.confirm("Accept these settings?")
			if errors.Is(err, errNoTerminal) {
				return fmt.Errorf("not accepted: %w; add --yes to accept", err)
			}
			if err != nil {
				return errors.New("not accepted")
			}
		}
		if err := v.Accept(p); err != nil {
			return err
		}
		c.say("Accepted %s", p.File)
	}
	return nil
}
