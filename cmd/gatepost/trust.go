package main

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/workspace"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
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
		RunE:    runTrust,
	}
	accept := &cobra.Command{
		Use:   "accept [DIR]",
		Short: "Review and accept project settings that loosen the gate",
		Long: "A project's .gatepost/settings.json can always tighten. What it loosens applies once you have\n" +
			"accepted exactly that content. This shows what changed since you last did, and asks.",
		Example: "  gatepost trust accept\n  gatepost trust accept --yes ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE:    runTrustAccept,
	}
	accept.Flags().BoolP("yes", "y", false, "accept without asking")
	cmd.AddCommand(accept, &cobra.Command{
		Use:     "list",
		Short:   "List the folders that are trusted or marked untrusted",
		Example: "  gatepost trust list",
		Args:    cobra.NoArgs,
		RunE:    runTrustList,
	}, &cobra.Command{
		Use:     "revoke [DIR]",
		Short:   "Forget a folder's trust, and the settings accepted in it",
		Example: "  gatepost trust revoke\n  gatepost trust revoke ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE:    runTrustRevoke,
	})
	return cmd
}

// openFolder returns the folder that args name, or else the current project's top.
func openFolder(cmd *cobra.Command, args []string, mustExist bool) (*workspace.Workspace, string, error) {
	ws, err := openSettings(cmd, true)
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

func runTrust(cmd *cobra.Command, args []string) error {
	ws, dir, err := openFolder(cmd, args, true)
	if err == nil {
		err = ws.Trust(dir, true)
	}
	if err == nil {
		err = ws.SetRoots([]string{dir})
	}
	if err != nil {
		return err
	}
	v := ws.At(dir)
	if !v.Trusted {
		sayLine(cmd, "Saved, but %s stays untrusted: your editor marked it so, and that wins.", v.Root)
		sayLine(cmd, "Trust it in the editor, or drop the mark with `gatepost trust revoke` and trust it again.")
		return nil
	}
	sayLine(cmd, "Trusted %s", v.Root)
	if len(v.Settings.Pending) > 0 {
		sayLine(cmd, "Its settings loosen the gate. Review them with `gatepost trust accept` in that folder.")
	}
	return nil
}

func runTrustList(cmd *cobra.Command, _ []string) error {
	dirs, err := file.DirsFromEnv()
	if err != nil {
		return err
	}
	roots, err := state.LoadTrust(dirs)
	if err == nil && len(roots) == 0 {
		sayLine(cmd, "No folder is trusted yet. Run `gatepost trust` in a project.")
	}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		state, by := "untrusted", "you"
		if roots[root].Trusted() {
			state = "trusted"
		}
		if roots[root].Editor != nil {
			by = "editor"
		}
		sayLine(cmd, "%-9s  %-6s  %s", state, by, root)
	}
	return err
}

func runTrustRevoke(cmd *cobra.Command, args []string) error {
	ws, dir, err := openFolder(cmd, args, false)
	if err != nil {
		return err
	}
	root := workspace.Canonical(dir)
	found, err := state.ForgetTrust(ws.At(dir).Dirs, root)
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
		sayLine(cmd, "Forgot %s, but it is still trusted as part of %s", root, v.Root)
	default:
		sayLine(cmd, "Revoked %s", root)
	}
	return nil
}

func runTrustAccept(cmd *cobra.Command, args []string) error {
	ws, dir, err := openFolder(cmd, args, true)
	if err != nil {
		return err
	}
	v := ws.At(dir)
	if !v.Trusted {
		return fmt.Errorf("%s is not trusted; run `gatepost trust` there first", display.Visible(v.Root))
	}
	reportProblems(cmd, v.Settings)
	if len(v.Settings.Pending) == 0 {
		sayLine(cmd, "Nothing awaits acceptance in %s", v.Root)
	}
	yes, _ := cmd.Flags().GetBool("yes")
	answers := bufio.NewReader(cmd.InOrStdin())
	for _, p := range v.Settings.Pending {
		fmt.Fprint(cmd.OutOrStdout(), display.VisibleLines(preview.Text(display.Visible(p.File), p.Old, p.New).Unified))
		if !yes && !term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("not accepted: there is no terminal to ask on; add --yes to accept")
		} else if !yes {
			fmt.Fprint(cmd.OutOrStdout(), "Accept these settings? [y/N] ")
			answer, _ := answers.ReadString('\n')
			answer = strings.ToLower(strings.TrimSpace(answer))
			if answer != "y" && answer != "yes" {
				return errors.New("not accepted")
			}
		}
		if err := v.Accept(p); err != nil {
			return err
		}
		sayLine(cmd, "Accepted %s", p.File)
	}
	return nil
}
