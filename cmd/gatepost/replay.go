package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatepost/cmd/gatepost/internal/replay"
)

func replayCommand() *cobra.Command {
	var flags policyFlags
	var opts replay.Options
	var since string
	var fromLog, asJSON bool
	cmd := &cobra.Command{
		Use:   "replay [FILE|DIR...]",
		Short: "Count the prompts that your past sessions would get, and how to get fewer",
		Long: `Judges the tool calls in your Claude Code, Codex, Gemini CLI and OpenCode
transcripts, or in the decision log. It runs nothing and changes nothing.`,
		Example: `  gatepost replay --trusted
  gatepost replay --agent claude --since 30d --root .
  gatepost replay --log --settings stricter.json --json`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if fromLog && len(args) > 0 {
				return errors.New("--log reads Gatepost's own log, and takes no files")
			} else if opts.Agent != "" && !fromLog && !slices.Contains(replay.Agents(), opts.Agent) {
				return fmt.Errorf("--agent takes one of %s", strings.Join(replay.Agents(), ", "))
			}
			opts.Since, err = parseSince(since)
			if err != nil {
				return err
			}
			c, err := flags.checker(cmd)
			if err != nil {
				return err
			}
			opts.Paths, opts.Log, opts.OneRoot = args, fromLog, flags.root != ""
			opts.Progress, opts.Terminal = os.Stderr, term.IsTerminal(int(os.Stderr.Fd()))
			report, err := replay.Run(c, opts)
			if err != nil {
				return err
			} else if asJSON {
				return report.WriteJSON(cmd.OutOrStdout())
			}
			return report.WriteText(cmd.OutOrStdout())
		},
	}
	flags.add(cmd)
	cmd.Flags().Lookup("root").Usage = "only the sessions in this project `DIR`"
	cmd.Flags().StringVar(&opts.Agent, "agent", "", "only this agent's calls")
	cmd.Flags().StringVar(&since, "since", "", "only calls after this: 2h, 7d, a date or an RFC 3339 time")
	cmd.Flags().BoolVar(&fromLog, "log", false, "read the decision log instead of transcripts")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}
