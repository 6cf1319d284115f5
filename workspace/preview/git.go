package preview

import (
	"context"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// gitRunner runs read-only git commands that start no program of the repository's
// choosing. Plumbing commands leave out most of those (pagers, diff drivers,
// signature checks, the index refresh and its hook); options covers the rest.
type gitRunner struct {
	ctx     context.Context
	dir     string
	repo    *git.Repo
	options []string
	partial bool
}

// gitProbe works out an Impact, or reports that it cannot.
type gitProbe func(*gitRunner) (Impact, bool)

func planGit(args []string) probe {
	var moves []string
	for len(args) > 1 && (args[0] == "-C" || args[0] == "--no-pager") {
		if args[0] == "-C" {
			moves = append(moves, args[1])
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return nil
	}
	var run gitProbe
	switch args[0] {
	case "clean":
		run = planClean(args[1:])
	case "reset":
		run = planReset(args[1:])
	case "restore":
		run = planRestore(args[1:])
	case "checkout":
		run = planCheckout(args[1:])
	case "push":
		run = planPush(args[1:])
	}
	if run == nil {
		return nil
	}
	return func(ctx context.Context, dir string) (Impact, bool) {
		ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
		defer cancel()
		for _, move := range moves {
			dir = file.Join(dir, move)
		}
		g := openGit(ctx, dir)
		if g == nil {
			return Impact{}, false
		}
		impact, ok := run(g)
		impact.Partial = impact.Partial || g.partial
		return impact, ok
	}
}

func openGit(ctx context.Context, dir string) *gitRunner {
	dir, err := file.Real(dir)
	if err != nil {
		return nil
	}
	g := &gitRunner{ctx: ctx, dir: dir, repo: git.Find(dir), options: []string{
		"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "core.quotePath=false", "-c", "color.ui=false",
	}}
	if g.repo == nil || g.repo.Kind == git.Foreign {
		return nil
	}
	// Comparing a work file runs its filter. Git itself lists them, so that none
	// hides behind an include.
	keys, ok := g.run(0, "config", "--list", "--name-only", "-z")
	if !ok || g.partial {
		return nil
	}
	for _, key := range keys {
		if strings.HasPrefix(key, "filter.") {
			if strings.Contains(key, "=") { // -c cannot name it
				return nil
			}
			g.options = append(g.options, "-c", key+"=")
		}
	}
	return g
}

// run returns git's records. Output that an error cut short makes g partial.
func (g *gitRunner) run(end byte, args ...string) ([]string, bool) {
	records, err := runSystem(g.ctx, g.dir, end, "git", slices.Concat(g.options, args)...)
	g.partial = g.partial || err != nil && len(records) > 0
	return records, err == nil || len(records) > 0
}

// commit returns the id of a revision, or "".
func (g *gitRunner) commit(revision string) string {
	if strings.HasPrefix(revision, "-") {
		return ""
	}
	ids, _ := g.run('\n', "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	return strings.Join(ids, "")
}

// dropped describes the commits that from has and to lacks. Both are ids.
func (g *gitRunner) dropped(from, to string) ([]string, bool) {
	lines, ok := g.run('\n', "rev-list", "--format=%h %s", from, "^"+to, "--")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "commit ") }), ok
}

// differing runs diff-files or diff-index, and describes each file.
func (g *gitRunner) differing(command string, args ...string) (files []string, ok bool) {
	records, ok := g.run(0, append([]string{command, "--numstat", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"}, args...)...)
	for _, record := range records {
		switch fields := strings.SplitN(record, "\t", 3); {
		case len(fields) < 3 || fields[0] == "0" && fields[1] == "0" && !g.repo.Changed(fields[2]):
		case fields[0] == "-":
			if g.repo.Changed(fields[2]) || command != "diff-files" {
				files = append(files, fields[2]+" (binary)")
			}
		default:
			files = append(files, fields[2]+" (+"+fields[0]+" -"+fields[1]+")")
		}
	}
	return files, ok
}
