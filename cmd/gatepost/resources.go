package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gatepost/workspace/display"
	"gatepost/workspace/instructions"
	"gatepost/workspace/state"
)

func resourcesCommand() *cobra.Command {
	cmd := listResourcesCommand()
	cmd.Use, cmd.Short, cmd.Args = "resources", "List and expand skills, commands and agents", cobra.NoArgs
	cmd.Example = "  gatepost resources\n  gatepost resources expand review src/main.go\n  gatepost resources accept deploy"
	cmd.AddCommand(listResourcesCommand(), expandResourceCommand(), acceptSkillCommand())
	return cmd
}

func listResourcesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list [PATH]",
		Short:   "List the skills, commands and agents that apply to a folder",
		Example: "  gatepost resources list\n  gatepost resources list --json ~/code/shop",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locate(args...)
			if err != nil {
				return err
			}
			set := f.library.Resources(f.dir)
			if asJSON {
				return printResourceJSON(cmd.OutOrStdout(), set)
			}
			all := slices.Concat(set.Skills, set.Commands, set.Agents)
			if len(all) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No skills, commands or agents apply here. A skill is .gatepost/skills/NAME/SKILL.md.")
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, r := range all {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Kind, display.Visible(strings.TrimSpace(r.Name+" "+r.ArgumentHint)), r.Layer, display.Visible(r.Description))
			}
			err = table.Flush()
			f.printProblems(cmd.ErrOrStderr(), slices.Concat(set.Problems, f.library.Unaccepted(f.dir, set)))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every field, with problems and overrides, as JSON")
	return cmd
}

func expandResourceCommand() *cobra.Command {
	var (
		asJSON bool
		kind   string
	)
	cmd := &cobra.Command{
		Use:     "expand NAME [ARGUMENT...]",
		Short:   "Print a command or skill with $ARGUMENTS filled in",
		Long:    "Print a command or skill with its arguments filled in. Nothing in it is run. Flags go before NAME.",
		Example: "  gatepost resources expand review src/main.go\n  gatepost resources expand --kind skill deploy --staging",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locate()
			if err != nil {
				return err
			}
			expansion, err := f.library.Expand(f.dir, instructions.Kind(kind), args[0], instructions.JoinArguments(args[1:]))
			if err != nil {
				return err
			} else if asJSON {
				return printResourceJSON(cmd.OutOrStdout(), expansion)
			}
			printFileText(cmd, expansion.Text+"\n")
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the text and the resource's fields as JSON")
	cmd.Flags().StringVar(&kind, "kind", "", "skill, command or agent (default: a command, or else a skill)")
	return cmd
}

func acceptSkillCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "accept SKILL",
		Short:   "Accept the allowed-tools of a project's skill",
		Long:    "Show the tools that a project's skill would run unasked in the turn that loads it, and accept exactly that list.",
		Example: "  gatepost resources accept deploy",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := locate()
			if err != nil {
				return err
			}
			pending, err := f.library.PendingSkill(f.view, args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s allows, in the turn that loads it:\n%s", f.short(pending.File), display.VisibleLines(pending.New))
			if err := state.RefuseAgent(f.view.Dirs); err != nil {
				return err
			} else if !yes && !agreed(cmd, "Accept?", "Nothing is accepted.") {
				return exitCode(1)
			} else if err := f.view.Accept(pending); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Accepted.")
			return nil
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept without asking")
	return cmd
}
