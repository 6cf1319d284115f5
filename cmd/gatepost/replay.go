package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/cmd/gatepost/internal/replay"
	"gatepost/workspace/agent"
)

func replayCommand() *cobra.Command {
	var flags policyFlags
	var opts replay.Options
	var since string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay [FILE|DIR...]",
		Short: "Count the prompts that your past sessions would get, and how to get fewer",
		Long: `Judges the tool calls in your agents' transcripts, or in the decision log. It runs nothing
and changes nothing.

A call that appears twice, as in a resumed session, counts once, and to-do lists do not count.
A line over 32 MiB is passed over. So is a log record that was cut; the log can also hold
several records for one call.

The causes and suggestions assume that you allow for the session wherever that is offered.
A prompt counts under its most severe finding. A suggestion's figure comes from judging the
calls again with it and those above it, and past 20,000 prompts from a sample.

With --json, the object has version (1), calls, sessions, agents, allowed, asked, denied,
deferred (of those asked), prompts, askedPer100, promptsPer100, causes (cause, prompts,
examples), suggestions (preset or rule, removes, promptsPer100), folderGone, unreadable
and skipped (file, why).

Agents: ` + replayedAgents() + ".",
		Example: `  gatepost replay --trusted
  gatepost replay --agent claude --since 30d --root .
  gatepost replay --log --settings stricter.json --json`,
		RunE: withContext(func(c *verbContext, args []string) (err error) {
			if opts.Log && len(args) > 0 {
				return errors.New("--log reads Gatepost's own log, and takes no files")
			}
			if opts.Agent != "" && !opts.Log && !slices.Contains(replay.Agents(), opts.Agent) {
				return fmt.Errorf("--agent takes one of %s", strings.Join(replay.Agents(), ", "))
			}
			opts.Since, err = parseSince(since)
			if err != nil {
				return err
			}
			checker, err := flags.checker(c)
			if err != nil {
				return err
			}
			opts.Paths = args
			opts.OneRoot = flags.root != ""
			opts.Progress = os.Stderr
			opts.Terminal = isTerminal(os.Stderr)
			report, err := replay.Run(checker, opts)
			if err != nil {
				return err
			}
			if asJSON {
				return report.WriteJSON(c.stdout)
			}
			return report.WriteText(c.stdout)
		}),
	}
	flags.add(cmd)
	cmd.Flags().Lookup("root").Usage = "only the sessions in this project `DIR`"
	cmd.Flags().StringVar(&opts.Agent, "agent", "", "only this agent's calls")
	cmd.Flags().StringVar(&since, "since", "", "only calls after this: 2h, 7d, a date or an RFC 3339 time")
	cmd.Flags().BoolVar(&opts.Log, "log", false, "read the decision log instead of transcripts")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

// replayedAgents lists the titles of the agents whose transcripts can be read.
func replayedAgents() string {
	var titles []string
	for _, name := range replay.Agents() {
		titles = append(titles, agent.Named(name).Title)
	}
	return strings.Join(titles, ", ")
}
