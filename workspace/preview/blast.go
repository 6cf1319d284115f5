package preview

import (
	"context"
	"path/filepath"

	"gatepost/workspace/display"
)

// Impact is what one command would destroy.
type Impact struct {
	Title   string
	Lines   []string // one that starts with two spaces belongs to the line above
	Partial bool     // a limit ended the count, so there may be more
}

// maxListed is how many items of one list are named.
const maxListed = 10

// probe works out an Impact, or reports that it cannot.
type probe func(ctx context.Context, dir string) (Impact, bool)

// Covers reports, without touching the disk, whether Blast understands argv.
func Covers(argv []string) bool { return plan(argv) != nil }

// Blast works out what argv would destroy if it ran in the absolute dir. argv
// has no wrappers, and its words are already expanded. It understands rm, find
// -delete, and git's clean, reset --hard, restore, checkout and forced push; for
// anything else, an unknown flag included, it reports false.
//
// It may start the system's git or find and take 8 seconds, so do not make a
// prompt wait for it.
func Blast(ctx context.Context, dir string, argv []string) (Impact, bool) {
	run := plan(argv)
	if run == nil {
		return Impact{}, false
	}
	impact, ok := run(ctx, dir)
	impact.Title = valid(impact.Title)
	for i, line := range impact.Lines {
		impact.Lines[i] = valid(line)
	}
	return impact, ok
}

// plan returns the probe for a command, or nil if there is none.
func plan(argv []string) probe {
	if len(argv) == 0 {
		return nil
	}
	switch filepath.Base(argv[0]) {
	case "rm":
		return planRemove(argv[1:])
	case "find":
		return planFind(argv[1:])
	case "git":
		return planGit(argv[1:])
	}
	return nil
}

// list adds a heading, if any, and the first items of total.
func (i *Impact) list(heading string, items []string, total int) {
	if total == 0 {
		return
	}
	indent := ""
	if heading != "" {
		i.Lines = append(i.Lines, heading)
		indent = "  "
	}
	items = items[:min(len(items), maxListed)]
	for _, item := range items {
		i.Lines = append(i.Lines, indent+item)
	}
	if total > len(items) && len(items) > 0 {
		i.Lines = append(i.Lines, indent+"and "+display.Number(total-len(items))+" more")
	}
}

// count is display.Count with thousands separators.
func count(n int, noun string) string { return display.Number(n) + " " + display.Plural(n, noun) }
