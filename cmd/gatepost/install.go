package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/authority"
	"gatepost/rpc/hook"
	"gatepost/rpc/install"
	"gatepost/rpc/wire"
	"gatepost/workspace"
	"gatepost/workspace/importer"
)

// installer carries out `install` or `uninstall`.
type installer struct {
	remove               bool
	project, yes, dryRun bool
	view                 *workspace.View
}

func installCommand() *cobra.Command {
	return (&installer{}).command(&cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Send an agent's tool calls through Gatepost",
		Long: `Register Gatepost's hook in an agent's own settings, and show the change. The rest of
the file stays as it is, and running this again is safe. With no name, offer each agent
that is found on this machine.

Agents: ` + strings.Join(hook.Agents(), ", ") + ".",
		Example: "  gatepost install\n  gatepost install claude codex\n  gatepost install --project gemini --dry-run",
	})
}

func uninstallCommand() *cobra.Command {
	return (&installer{remove: true}).command(&cobra.Command{
		Use:   "uninstall [AGENT...]",
		Short: "Take Gatepost's hook out of an agent's settings",
		Long: `Remove what ` + "`gatepost install`" + ` added, and show the change. With no name, offer each agent
that has the hook. Gatepost's own settings and log are kept.`,
		Example: "  gatepost uninstall claude\n  gatepost uninstall --project --yes",
	})
}

func (in *installer) command(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgs, cmd.RunE = hook.Agents(), in.run
	cmd.Flags().BoolVar(&in.project, "project", false, "change this project's settings, not your own")
	cmd.Flags().BoolVarP(&in.yes, "yes", "y", false, "with no name, take every agent without asking")
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "only show the change")
	return cmd
}

func (in *installer) run(cmd *cobra.Command, agents []string) error {
	for _, agent := range agents {
		if err := hook.CheckAgent(agent); err != nil {
			return err
		}
	}
	ws, err := openSettings(cmd, false)
	if err != nil {
		return err
	}
	in.view = ws.At("")
	if err := authority.RefuseAgent(in.view.Dirs); err != nil && !in.dryRun {
		return err
	}
	opts := install.Options{Dirs: in.view.Dirs}
	if in.project {
		if opts.Project = in.view.Top; len(in.view.Roots) == 0 {
			return fmt.Errorf("%s is not a project: run this in one, or leave out --project", opts.Project)
		}
	}
	if in.yes = in.yes || len(agents) > 0; len(agents) == 0 {
		if agents = in.candidates(opts); len(agents) == 0 && in.remove {
			sayLine(cmd, "No agent has Gatepost's hook.")
			return nil
		} else if len(agents) == 0 {
			return errors.New("found no agent on this machine: name one of " + strings.Join(hook.Agents(), ", "))
		}
	}
	var failures []error
	changed := false
	for _, agent := range agents {
		did, err := in.change(cmd, opts, agent)
		failures, changed = append(failures, err), changed || did
	}
	if changed && !in.remove {
		in.offerNextSteps(cmd)
	}
	return errors.Join(failures...)
}

func (in *installer) candidates(opts install.Options) []string {
	if !in.remove {
		return install.Found(opts.Dirs)
	}
	return slices.DeleteFunc(hook.Agents(), func(agent string) bool {
		plan, err := install.Uninstall(opts, agent)
		return err == nil && len(plan.Changes) == 0
	})
}

func (in *installer) change(cmd *cobra.Command, opts install.Options, agent string) (changed bool, err error) {
	prepare, verb, state := install.Install, "Connect", "connected"
	if in.remove {
		prepare, verb, state = install.Uninstall, "Disconnect", "disconnected"
	}
	plan, err := prepare(opts, agent)
	if err != nil {
		return false, err
	}
	title := install.Title(agent)
	for _, change := range plan.Changes {
		fmt.Fprint(cmd.OutOrStdout(), wire.VisibleLines(strings.ReplaceAll(change.Diff(), "\r\n", "\n")))
	}
	changed = len(plan.Changes) > 0
	if changed && in.dryRun {
		sayLine(cmd, "%s: nothing was changed.", title)
		return false, nil
	} else if changed && !in.yes && !agreed(cmd, verb+" "+title+"?", title+": nothing was changed.") {
		return false, nil
	} else if !in.dryRun {
		if err := plan.Apply(); err != nil {
			return false, err
		}
	}
	if changed {
		sayLine(cmd, "%s", strings.TrimSpace(title+" is "+state+". "+plan.Next))
	} else {
		sayLine(cmd, "%s is already %s.", title, state)
	}
	return changed, nil
}

func (in *installer) offerNextSteps(cmd *cobra.Command) {
	root := ""
	if len(in.view.Roots) > 0 {
		root = in.view.Root
	}
	if sources := importer.Detect(in.view.Dirs, root); len(sources) > 0 {
		sayLine(cmd, "There are permission settings to bring over (%s): `gatepost import` shows them and asks.", strings.Join(sources, ", "))
	}
	if root != "" && !in.view.TrustKnown {
		sayLine(cmd, "Edits and checks ask until you trust a project: in your editor, or with `gatepost trust`.")
	}
	sayLine(cmd, "Questions appear in the editor that has the project open, or in `gatepost inbox`.")
	sayLine(cmd, "`gatepost doctor` checks the set-up.")
}
