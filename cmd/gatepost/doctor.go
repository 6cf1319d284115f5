package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/doctor"
	"gatepost/workspace/agent"
	"gatepost/workspace/display"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [AGENT...]",
		Short: "Check that agents go through Gatepost, and say how to fix what does not",
		Long: `Check each agent's hook (registration, path, timeout, settings that switch hooks off,
the last call seen), then this project's trust, sandbox, settings and instructions.
The status is 1 if there is a fault.`,
		Example:   "  gatepost doctor\n  gatepost doctor claude --json",
		ValidArgs: agent.Names(),
		RunE: withContext(func(c *verbContext, agents []string) error {
			c.options.ReadOnly = true
			ws, err := c.workspace()
			if err != nil {
				return err
			}
			report, err := doctor.Examine(ws, "", agents)
			if err != nil {
				return err
			}
			if asJSON {
				err = c.printIndentedJSON(report)
			} else {
				printReport(c, report)
			}
			if err == nil && report.Faults() > 0 {
				return exitCode(1)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func printReport(c *verbContext, report *doctor.Report) {
	for _, section := range report.Sections {
		c.say("%s", section.Title)
		for _, check := range section.Checks {
			c.say("  %-5s  %s", check.Level, check.Text)
			if check.Fix != "" {
				c.say("         %s", check.Fix)
			}
		}
		fmt.Fprintln(c.stdout)
	}
	if report.Faults() == 0 {
		c.say("No faults.")
	} else {
		c.say("%s.", display.Count(report.Faults(), "fault"))
	}
}
