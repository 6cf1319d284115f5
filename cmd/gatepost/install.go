package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/policy/redact"
	"gatepost/workspace"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
	"gatepost/workspace/importer"
	"gatepost/workspace/state"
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

Agents: ` + strings.Join(agent.Names(), ", ") + ".",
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
	cmd.ValidArgs, cmd.RunE = agent.Names(), in.run
	cmd.Flags().BoolVar(&in.project, "project", false, "change this project's settings, not your own")
	cmd.Flags().BoolVarP(&in.yes, "yes", "y", false, "with no name, take every agent without asking")
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "only show the change")
	return cmd
}

func (in *installer) run(cmd *cobra.Command, agents []string) error {
	for _, name := range agents {
		if err := agent.CheckName(name); err != nil {
			return err
		}
	}
	ws, err := openSettings(cmd, false)
	if err != nil {
		return err
	}
	in.view = ws.At("")
	if err := state.RefuseAgent(in.view.Dirs); err != nil && !in.dryRun {
		return err
	}
	opts := agent.InstallOptions{Dirs: in.view.Dirs}
	if in.project {
		opts.Project = in.view.Top
		if len(in.view.Roots) == 0 {
			return fmt.Errorf("%s is not a project: run this in one, or leave out --project", opts.Project)
		}
	}
	in.yes = in.yes || len(agents) > 0
	if len(agents) == 0 {
		agents = in.candidates(opts)
		if len(agents) == 0 && in.remove {
			sayLine(cmd, "No agent has Gatepost's hook.")
			return nil
		} else if len(agents) == 0 {
			return errors.New("found no agent on this machine: name one of " + strings.Join(agent.Names(), ", "))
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

func (in *installer) candidates(opts agent.InstallOptions) []string {
	if !in.remove {
		return agent.Found(opts.Dirs)
	}
	return slices.DeleteFunc(agent.Names(), func(name string) bool {
		plan, err := agent.Uninstall(opts, name)
		return err == nil && len(plan.Changes) == 0
	})
}

func (in *installer) change(cmd *cobra.Command, opts agent.InstallOptions, name string) (changed bool, err error) {
	prepare, verb, state := agent.Install, "Connect", "connected"
	if in.remove {
		prepare, verb, state = agent.Uninstall, "Disconnect", "disconnected"
	}
	plan, err := prepare(opts, name)
	if err != nil {
		return false, err
	}
	title := agent.Title(name)
	var formats *redact.Redactor
	for _, change := range plan.Changes {
		fmt.Fprint(cmd.OutOrStdout(), display.VisibleLines(strings.ReplaceAll(change.Diff(formats.String).Unified, "\r\n", "\n")))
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
