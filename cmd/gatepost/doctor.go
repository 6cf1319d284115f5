package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/doctor"
	"gatepost/workspace/agent"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [AGENT...]",
		Short: "Check that agents go through Gatepost, and say how to fix what does not",
		Long: `Check each agent's hook (registration, path, timeout, settings that switch hooks off,
the last call seen), then this project's trust, sandbox, settings and instructions.
The status is 1 if there is a fault.`,
		Example:   "  gatepost doctor\n  gatepost doctor codex --json",
		ValidArgs: agent.Names(),
		RunE: func(cmd *cobra.Command, agents []string) error {
			ws, err := openSettings(cmd, false)
			if err != nil {
				return err
			}
			report, err := doctor.Examine(ws, "", agents)
			if err != nil {
				return err
			}
			if asJSON {
				err = printResourceJSON(cmd.OutOrStdout(), report)
			} else {
				printReport(cmd, report)
			}
			if err == nil && report.Faults() > 0 {
				return exitCode(1)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func printReport(cmd *cobra.Command, report *doctor.Report) {
	for _, section := range report.Sections {
		sayLine(cmd, "%s", section.Title)
		for _, check := range section.Checks {
			sayLine(cmd, "  %-5s  %s", check.Level, check.Text)
			if check.Fix != "" {
				sayLine(cmd, "         %s", check.Fix)
			}
		}
		fmt.Fprintln(cmd.OutOrStdout())
	}
	switch faults := report.Faults(); faults {
	case 0:
		sayLine(cmd, "No faults.")
	case 1:
		sayLine(cmd, "1 fault.")
	default:
		sayLine(cmd, "%d faults.", faults)
	}
}
