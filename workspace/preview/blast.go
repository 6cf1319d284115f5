package preview

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Impact is what one command would destroy.
type Impact struct {
	Title   string
	Lines   []string // one that starts with two spaces belongs to the line above
	Partial bool     // a limit ended the count, so there may be more
}

// shown is how many items of one list are named.
const shown = 10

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
		i.Lines, indent = append(i.Lines, heading), "  "
	}
	items = items[:min(len(items), shown)]
	for _, item := range items {
		i.Lines = append(i.Lines, indent+item)
	}
	if total > len(items) && len(items) > 0 {
		i.Lines = append(i.Lines, indent+"and "+number(total-len(items))+" more")
	}
}

// arguments is a command line split the way getopt does.
type arguments struct {
	flags    map[string][]string // by the first spelling; a switch has empty values
	operands []string
	dashes   int // how many operands precede "--"; -1 without it
}

func (a arguments) has(flag string) bool { return a.flags[flag] != nil }

// parseArguments accepts only the known flags. Each is a list of spellings,
// ending in "=" if it needs a value.
func parseArguments(args []string, known ...string) (a arguments, ok bool) {
	a = arguments{flags: map[string][]string{}, dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case a.dashes >= 0 || len(arg) < 2 || arg[0] != '-':
			a.operands = append(a.operands, arg)
			continue
		case arg == "--":
			a.dashes = len(a.operands)
			continue
		}
		flag, value, attached := strings.Cut(arg, "=")
		if arg[1] != '-' {
			flag, value, attached = arg[:2], arg[2:], len(arg) > 2
		}
		i := slices.IndexFunc(known, func(spellings string) bool { return slices.Contains(strings.Fields(spellings), flag) })
		if i < 0 {
			return a, false
		}
		switch takesValue := strings.HasSuffix(known[i], "="); {
		case takesValue && !attached && len(args) == 0:
			return a, false
		case takesValue && !attached:
			value, args = args[0], args[1:]
		case !takesValue && attached && arg[1] != '-':
			value, args = "", append([]string{"-" + value}, args...)
		}
		name, _, _ := strings.Cut(known[i], " ")
		a.flags[name] = append(a.flags[name], value)
	}
	return a, true
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func size(bytes int64) string {
	if bytes < 1024 {
		return count(int(bytes), "byte")
	}
	value, unit := float64(bytes)/1024, 0
	for ; value >= 1024; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}
