package main

import (
	"time"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/socket"
	"gatepost/workspace/display"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show this project's mode and trust, and the agents at work",
		Example: "  gatepost status\n  gatepost status --json",
		Args:    cobra.NoArgs,
		RunE: withContext(func(c *verbContext, _ []string) error {
			dir, err := c.workDir()
			if err != nil {
				return err
			}
			status, err := c.control().Status(dir)
			if err != nil {
				return err
			}
			status.Editor = socket.Held(c.dirs, dir)
			if asJSON {
				return c.printJSON(status)
			}
			printStatus(c, &status)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(c *verbContext, s *control.Status) {
	trust := "trusted"
	if !s.Trusted {
		trust = "not trusted, so only plain reads run unasked (see `gatepost trust`)"
	}
	editor := "open, and gets the questions"
	if !s.Editor {
		editor = "none open here, so agents ask by themselves or are denied (see `gatepost inbox`)"
	}
	c.printf("Project   %s\nTrust     %s\nEditor    %s\nMode      %s\nSandbox   %s\nReviewer  %s\n", s.Root, trust, editor, s.Mode, s.Sandbox, s.Reviewer)
	for _, note := range s.Notes {
		c.printf("Note      %s\n", note)
	}
	if len(s.Sessions)+len(s.Ended) == 0 {
		c.printf("\nNo agent has made a call in the last day. `gatepost doctor` checks their hooks.\n")
		return
	}
	c.printf("\nSessions\n")
	for _, session := range s.Sessions {
		c.printf("  %s: %s; last call %v ago\n", session.Label, session.Detail, time.Since(session.LastSeen).Round(time.Second))
	}
	if len(s.Ended) > 0 {
		last := s.Ended[0]
		c.printf("  %s ended in the last day; the latest, %s, called %v ago\n",
			display.Count(len(s.Ended), "session"), last.Label, time.Since(last.LastSeen).Round(time.Second))
	}
}
