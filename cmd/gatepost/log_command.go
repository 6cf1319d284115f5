package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/workspace/state"
)

func logCommand() *cobra.Command {
	var filter state.LogFilter
	var since string
	var limit int
	var here, follow, asJSON, failOnDeny bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what agents asked for, and what was decided",
		Example: `  gatepost log --here --since 2h
  gatepost log --follow --decision ask,deny
  gatepost log --json --session 3fa4 -n 0
  gatepost log --exit-code --decision deny    # fails a CI job if anything was denied`,
		Args: cobra.NoArgs,
		RunE: withControl(func(c *controller, _ []string) (err error) {
			filter.Since, err = parseSince(since)
			if err != nil {
				return err
			}
			for _, d := range filter.Decisions {
				if !slices.Contains([]policy.Verdict{policy.Allow, policy.Ask, policy.Deny}, policy.Verdict(d)) {
					return fmt.Errorf("--decision takes allow, ask or deny, not %q", d)
				}
			}
			if filter.By != "" && !slices.Contains(control.Deciders(), filter.By) {
				return fmt.Errorf("--by takes one of %s, not %q", strings.Join(control.Deciders(), ", "), filter.By)
			}
			if limit < 0 {
				return errors.New("--limit cannot be negative; 0 shows everything")
			}
			if here {
				status, err := c.Status(c.cwd)
				if err != nil {
					return err
				}
				filter.Roots = []string{status.RealRoot}
			}
			reader := state.LogReader{Dirs: c.dirs, Filter: filter}
			records, err := reader.Newest(limit)
			for i := len(records) - 1; i >= 0 && err == nil; i-- {
				err = c.printRecord(&records[i], asJSON)
			}
			if skipped := reader.Skipped; skipped.Damaged+skipped.Newer > 0 {
				c.cmd.PrintErrf("Lines left out: %d damaged, %d written by a newer Gatepost.\n", skipped.Damaged, skipped.Newer)
			}
			if err == nil && len(records) == 0 && !asJSON && !follow {
				c.cmd.PrintErrln("The log has no such records.")
			}
			switch {
			case err != nil:
				return err
			case follow:
				return reader.Follow(c.cmd.Context(), func(r *state.Record) error { return c.printRecord(r, asJSON) })
			case failOnDeny:
				return c.failOnDenial(reader)
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	sessionFlag(cmd, &filter.Session, "all")
	flags.StringVar(&filter.Agent, "agent", "", "only this agent")
	flags.StringVar(&filter.Tool, "tool", "", "only this tool, such as shell or edit")
	flags.StringVar(&filter.Rule, "rule", "", "only this rule or finding, such as network")
	flags.StringVar(&filter.By, "by", "", "only what was decided by this, such as user, mode or headless")
	flags.StringSliceVar(&filter.Decisions, "decision", nil, "only these verdicts: allow, ask, deny")
	flags.StringVar(&since, "since", "", "only after this: 30m, 2h, 7d, a date or an RFC 3339 time")
	flags.BoolVar(&here, "here", false, "only this project")
	flags.IntVarP(&limit, "limit", "n", 100, "show the newest so many; 0 shows all")
	flags.BoolVarP(&follow, "follow", "f", false, "keep printing new records")
	flags.BoolVar(&asJSON, "json", false, "print JSON Lines")
	flags.BoolVar(&failOnDeny, "exit-code", false, "exit with 1 if a matching call was denied")
	cmd.MarkFlagsMutuallyExclusive("follow", "exit-code")
	return cmd
}

func (c *controller) printRecord(r *state.Record, asJSON bool) error {
	if asJSON {
		return c.printJSON(r)
	}
	entry := control.Describe(r)
	c.printf("%s  %s\n", r.Time.Local().Format(time.DateTime), entry.Label)
	if entry.Detail != "" && (r.Decision != string(policy.Allow) || r.By != string(policy.ByMode)) {
		c.printf("%21s%s\n", "", entry.Detail)
	}
	return nil
}

// failOnDenial looks at the whole log, however little of it was shown.
func (c *controller) failOnDenial(reader state.LogReader) error {
	if wanted := reader.Filter.Decisions; len(wanted) > 0 && !slices.Contains(wanted, string(policy.Deny)) {
		return nil
	}
	reader.Filter.Decisions = []string{string(policy.Deny)}
	denied, err := reader.Newest(1)
	switch {
	case err != nil:
		return err
	case len(denied) > 0:
		return errors.New("a call was denied")
	case reader.Skipped.Damaged+reader.Skipped.Newer > 0:
		return errors.New("some lines cannot be read, and may hold a denial")
	}
	return nil
}

func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if days, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && strings.HasSuffix(text, "d") && days >= 0 {
		return time.Now().AddDate(0, 0, -days), nil
	}
	if span, err := time.ParseDuration(text); err == nil && span >= 0 {
		return time.Now().Add(-span), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since takes a span such as 30m, 2h or 7d, a date such as 2026-01-31, or an RFC 3339 time, not %q", text)
}
