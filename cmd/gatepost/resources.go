package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/workspace/display"
	"gatepost/workspace/instructions"
)

func resourcesCommand() *cobra.Command {
	cmd := listResourcesCommand()
	cmd.Use = "resources"
	cmd.Short = "List and expand skills, commands and agents"
	cmd.Args = cobra.NoArgs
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
		RunE: withContext(func(c *verbContext, args []string) error {
			if _, err := c.viewOf(args); err != nil {
				return err
			}
			library, err := c.library()
			if err != nil {
				return err
			}
			set := library.Resources(c.dir)
			if asJSON {
				return c.printIndentedJSON(set)
			}
			all := slices.Concat(set.Skills, set.Commands, set.Agents)
			if len(all) == 0 {
				c.warn("No skills, commands or agents apply here. A skill is .gatepost/skills/NAME/SKILL.md.")
			}
			table := c.table()
			for _, r := range all {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Kind, display.Visible(strings.TrimSpace(r.Name+" "+r.ArgumentHint)), r.Layer, display.Visible(r.Description))
			}
			err = table.Flush()
			c.warnOfProblems(slices.Concat(set.Problems, library.Unaccepted(c.dir, set)))
			return err
		}),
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
		RunE: withContext(func(c *verbContext, args []string) error {
			if _, err := c.viewOf(nil); err != nil {
				return err
			}
			library, err := c.library()
			if err != nil {
				return err
			}
			expansion, err := library.Expand(c.dir, instructions.Kind(kind), args[0], instructions.JoinArguments(args[1:]))
			if err != nil {
				return err
			}
			if asJSON {
				return c.printIndentedJSON(expansion)
			}
			c.printFileText(expansion.Text + "\n")
			return nil
		}),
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
		RunE: withContext(func(c *verbContext, args []string) error {
			view, err := c.viewOf(nil)
			if err != nil {
				return err
			}
			library, err := c.library()
			if err != nil {
				return err
			}
			pending, err := library.PendingSkill(view, args[0])
			if err != nil {
				return err
			}
			c.printf("%s allows, in the turn that loads it:\n%s", c.shortPath(pending.File), display.VisibleLines(pending.New))
			if err := c.refuseAgent(); err != nil {
				return err
			}
			if !yes && !c.agreed("Accept?", "Nothing is accepted.") {
				return exitCode(1)
			}
			if err := view.Accept(pending); err != nil {
				return err
			}
			c.say("Accepted.")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept without asking")
	return cmd
}
