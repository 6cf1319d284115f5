package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/workspace/state"
)

type logFlags struct {
	filter                           state.LogFilter
	since                            string
	limit                            int
	here, follow, asJSON, failOnDeny bool
}

func logCommand() *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what agents asked for, and what was decided",
		Long: `Show what agents asked for, and what was decided. With --json, a record has these fields:

  v, time              the format's version, 1, and the time
  event                decision, asked, superseded, grant, revoke, rule-saved, rule-removed,
                       mode, directory, retry, mcp-trust or settings
  agent, session, key  the agent, its id for the session, and Gatepost's
  root, cwd, tool      the call's project, directory and tool
  subject, shell       its command, path or URL, and the shell if that is not a POSIX one
  decision             allow, deny, or ask if the call went back to the agent
  risk, rule, reason   why, and mode for the mode in force
  by                   who decided: refusal, guard, rule, grant, mode, user, reviewer,
                       agent-prompt, deferred, nobody, headless, timeout, withdrawn, limit
                       or fault; a grant also ends by session-end, turn-end or replaced
  id, owner            the approval or grant, and the process with which it ends
  status               pending, answered or cancelled; for a grant, active or inactive
  fingerprint          a digest of the action
  authority            a digest of your words, as the reviewer saw them
  cut                  a text was shortened to keep the record within 4 KiB`,
		Example: `  gatepost log --here --since 2h
  gatepost log --follow --decision ask,deny
  gatepost log --json --session 3fa4 -n 0
  gatepost log --exit-code --decision deny    # fails a CI job if anything was denied`,
		Args: cobra.NoArgs,
		RunE: withContext(f.run),
	}
	flags := cmd.Flags()
	sessionFlag(cmd, &f.filter.Session, "all")
	flags.StringVar(&f.filter.Agent, "agent", "", "only this agent")
	flags.StringVar(&f.filter.Tool, "tool", "", "only this tool, such as shell or edit")
	flags.StringVar(&f.filter.Rule, "rule", "", "only this rule or finding, such as network")
	flags.StringVar(&f.filter.By, "by", "", "only what was decided by this, such as user, mode or headless")
	flags.StringSliceVar(&f.filter.Decisions, "decision", nil, "only these verdicts: allow, ask, deny")
	flags.StringVar(&f.since, "since", "", "only after this: 30m, 2h, 7d, a date or an RFC 3339 time")
	flags.BoolVar(&f.here, "here", false, "only this project")
	flags.IntVarP(&f.limit, "limit", "n", 100, "show the newest so many; 0 shows all")
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep printing new records")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON Lines")
	flags.BoolVar(&f.failOnDeny, "exit-code", false, "exit with 1 if a matching call was denied")
	cmd.MarkFlagsMutuallyExclusive("follow", "exit-code")
	return cmd
}

func (f *logFlags) run(c *verbContext, _ []string) error {
	if err := f.completeFilter(c); err != nil {
		return err
	}
	reader := state.LogReader{Dirs: c.dirs, Filter: f.filter}
	records, err := reader.Newest(f.limit)
	if err != nil {
		return err
	}
	for i := range slices.Backward(records) {
		if err := f.printRecord(c, &records[i]); err != nil {
			return err
		}
	}
	if skipped := reader.Skipped; skipped.Damaged+skipped.Newer > 0 {
		c.warn(fmt.Sprintf("Lines left out: %d damaged, %d written by a newer Gatepost.", skipped.Damaged, skipped.Newer))
	}
	if len(records) == 0 && !f.asJSON && !f.follow {
		c.warn("The log has no such records.")
	}
	switch {
	case f.follow:
		return reader.Follow(c.cmd.Context(), func(r *state.Record) error { return f.printRecord(c, r) })
	case f.failOnDeny:
		return failOnDenial(reader)
	}
	return nil
}

// completeFilter checks the flags, and adds --since and --here to the filter.
func (f *logFlags) completeFilter(c *verbContext) (err error) {
	f.filter.Since, err = parseSince(f.since)
	if err != nil {
		return err
	}
	for _, d := range f.filter.Decisions {
		if !slices.Contains([]policy.Verdict{policy.Allow, policy.Ask, policy.Deny}, policy.Verdict(d)) {
			return fmt.Errorf("--decision takes allow, ask or deny, not %q", d)
		}
	}
	if f.filter.By != "" && !slices.Contains(control.Deciders(), f.filter.By) {
		return fmt.Errorf("--by takes one of %s, not %q", strings.Join(control.Deciders(), ", "), f.filter.By)
	}
	if f.limit < 0 {
		return errors.New("--limit cannot be negative; 0 shows everything")
	}
	if f.here {
		dir, err := c.workDir()
		if err != nil {
			return err
		}
		status, err := c.control().Status(dir)
		if err != nil {
			return err
		}
		f.filter.Roots = []string{status.RealRoot}
	}
	return nil
}

func (f *logFlags) printRecord(c *verbContext, r *state.Record) error {
	if f.asJSON {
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
func failOnDenial(reader state.LogReader) error {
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
