package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"gatepost/rpc/control"
	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// shownFiles is how many files of one call the timeline prints.
const shownFiles = 10

// spanFlags widen a call to its turn or session.
type spanFlags struct{ turn, session bool }

func (f *spanFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.turn, "turn", false, "every call of that turn")
	cmd.Flags().BoolVar(&f.session, "session", false, "every call of that session")
	cmd.MarkFlagsMutuallyExclusive("turn", "session")
}

// selector reads the arguments [ID] [PATH...]. A path that looks like an id needs ./ or -- before it.
func (f *spanFlags) selector(c *verbContext, args []string) (selector wire.ChangeSelector, err error) {
	if len(args) > 0 && c.cmd.ArgsLenAtDash() != 0 && regexp.MustCompile(`^[0-9a-f]{4,20}$`).MatchString(args[0]) {
		selector.ID, args = args[0], args[1:]
	}
	dir, err := c.workDir()
	for _, path := range args {
		selector.Paths = append(selector.Paths, filepath.Clean(file.Join(dir, path)))
	}
	switch {
	case f.turn:
		selector.Span = wire.SpanTurn
	case f.session:
		selector.Span = wire.SpanSession
	}
	return selector, err
}

// viewer says whose calls this process may see and take back: an agent's own, or for the user all.
func (c *verbContext) viewer() (viewer control.Viewer, err error) {
	viewer.Dir, err = c.workDir()
	if err == nil && c.refuseAgent() != nil {
		viewer.Session, err = c.control().AgentSession(viewer.Dir)
	}
	return viewer, err
}

type changesFlags struct {
	spanFlags
	diff, all, json bool
}

func changesCommand() *cobra.Command {
	var f changesFlags
	cmd := &cobra.Command{
		Use:   "changes [--turn | --session] [ID] [PATH...]",
		Short: "List what agents changed here, or show the diff of a call, turn or session",
		Long: `List the calls that changed something in this checkout, by session and turn.
With the id of a call, or with --diff for the last one, show its diff instead;
--turn and --session widen that. Paths keep either to those files and folders.`,
		Example: "  gatepost changes\n  gatepost changes 3f2a91c0\n  gatepost changes --turn\n  gatepost changes src/app.js",
		RunE:    withContext(f.run),
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show the diff of the last call")
	cmd.Flags().BoolVar(&f.all, "all", false, "list more than the last 100 calls, and more than 10 files of each")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	return cmd
}

func (f *changesFlags) run(c *verbContext, args []string) error {
	selector, selectorErr := f.selector(c, args)
	viewer, viewerErr := c.viewer()
	if err := errors.Join(selectorErr, viewerErr); err != nil {
		return err
	}
	if f.diff || selector.ID != "" || selector.Span != "" {
		return f.showDiff(c, viewer, &selector)
	}
	if f.all {
		selector.Limit = -1
	}
	list, err := c.control().Changes(c.cmd.Context(), viewer, &selector)
	if err != nil {
		return err
	}
	if f.json {
		return c.printIndentedJSON(list)
	}
	f.printTimeline(c, &list)
	return nil
}

func (f *changesFlags) printTimeline(c *verbContext, list *wire.Changes) {
	for _, problem := range list.Problems {
		c.warn(problem)
	}
	if len(list.Sessions) == 0 {
		c.printf("No call has changed anything here.\n")
	}
	if list.Older > 0 {
		c.printf("%s left out; --all lists them.\n", display.Count(list.Older, "older call"))
	}
	for _, session := range list.Sessions {
		c.printf("%s\n", session.Label)
		for _, turn := range session.Turns {
			c.printf("  %s\n", turn.Label)
			for i := range turn.Calls {
				f.printCall(c, &turn.Calls[i])
			}
		}
	}
}

func (f *changesFlags) printCall(c *verbContext, call *wire.ChangedCall) {
	c.printf("    %s  %s  %s  (%s)\n", call.ID, call.Time.Local().Format("15:04:05"), cmp.Or(call.Subject.Summary, call.Tool), call.Summary)
	files := call.Files
	if !f.all {
		files = files[:min(len(files), shownFiles)]
	}
	for _, changed := range files {
		c.printf("        %-6s  %s  +%d −%d\n", changed.Change, changed.Path, changed.Added, changed.Removed)
	}
	if more := len(call.Files) - len(files) + call.MoreFiles; more > 0 {
		c.printf("        and %s more\n", display.Number(more))
	}
	for _, line := range call.Git {
		c.printf("        %s\n", line)
	}
	for _, line := range call.NotCovered {
		c.printf("        not covered: %s\n", line)
	}
}

func (f *changesFlags) showDiff(c *verbContext, viewer control.Viewer, selector *wire.ChangeSelector) error {
	diff, err := c.control().ChangeDiff(c.cmd.Context(), viewer, selector)
	if err != nil {
		return err
	}
	if f.json {
		return c.printIndentedJSON(diff)
	}
	for _, changed := range diff.Files {
		if changed.Unified == "" || changed.Note != "" {
			c.printf("%s\n", strings.TrimSpace(changed.Change+" "+changed.Path+": "+changed.Note))
		}
		c.printf("%s", changed.Unified)
	}
	if diff.MoreFiles > 0 {
		c.printf("and %s; name them to see them\n", display.Count(diff.MoreFiles, "more file"))
	}
	for _, line := range diff.Git {
		c.printf("%s\n", line)
	}
	return nil
}
