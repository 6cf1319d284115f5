package preview

import (
	"slices"
	"strconv"
	"strings"
)

func planClean(args []string) gitProbe {
	a, ok := parseArguments(args, "-d", "-x", "-X", "-f --force", "-q --quiet", "-e --exclude =")
	if !ok {
		return nil
	}
	dryRun := []string{"clean", "--dry-run"}
	for _, flag := range [...]string{"-d", "-x", "-X", "-f"} {
		dryRun = append(dryRun, slices.Repeat([]string{flag}, len(a.flags[flag]))...) // a second -f takes repositories too
	}
	for _, pattern := range a.flags["-e"] {
		dryRun = append(dryRun, "--exclude="+pattern)
	}
	return func(g *gitRunner) (impact Impact, ok bool) {
		lines, ok := g.run('\n', slices.Concat(dryRun, []string{"--"}, a.operands)...)
		var t tally
		var names []string
		for _, line := range lines {
			if name, removes := strings.CutPrefix(line, "Would remove "); removes {
				name = unquoted(name)
				path, err := locate(g.dir, name)
				if err != nil {
					t.partial = true
				} else {
					added := t.add(path, true)
					if strings.HasSuffix(name, "/") {
						name += ": " + added.String()
					}
				}
				names = append(names, name)
			}
		}
		impact.list("", names, len(names))
		t.partial = t.partial || g.partial
		t.report(&impact, g.dir)
		return impact, ok
	}
}

func planReset(args []string) gitProbe {
	a, ok := parseArguments(args, "--hard", "-q --quiet")
	if !ok || !a.has("--hard") || len(a.operands) > 1 {
		return nil
	}
	return func(g *gitRunner) (Impact, bool) {
		head, target := g.commit("HEAD"), g.commit(append(a.operands, "HEAD")[0])
		if head == "" || target == "" {
			return Impact{}, false
		}
		impact, ok := g.discards("diff-index", head, "--")
		commits, listed := g.dropped(head, target)
		if len(commits) > 0 {
			impact.Title += " and drops " + count(len(commits), "commit")
			if len(impact.Lines) == 0 {
				impact.Title = "Drops " + count(len(commits), "commit")
			}
			impact.list("Commits that leave this branch:", commits, len(commits))
		}
		return impact, ok && listed
	}
}

func planRestore(args []string) gitProbe {
	a, ok := parseArguments(args, "-S --staged", "-W --worktree", "-s --source =", "-q --quiet")
	if !ok || len(a.operands) == 0 || a.has("-S") && !a.has("-W") { // unstaging leaves the work files alone
		return nil
	}
	return func(g *gitRunner) (Impact, bool) {
		if sources := a.flags["-s"]; sources != nil {
			return g.overwrites(sources[len(sources)-1], a.operands)
		}
		if a.has("-S") {
			return g.overwrites("HEAD", a.operands)
		}
		return g.discards("diff-files", append([]string{"--"}, a.operands...)...)
	}
}

func planCheckout(args []string) gitProbe {
	a, ok := parseArguments(args, "-f --force", "-q --quiet")
	if !ok || a.dashes > 1 || len(a.operands) == 0 && !a.has("-f") {
		return nil
	}
	return func(g *gitRunner) (Impact, bool) {
		revision, files := "", a.operands
		if a.dashes == 1 || a.dashes < 0 && len(files) > 0 && g.commit(files[0]) != "" {
			revision, files = files[0], files[1:]
		}
		switch {
		case len(files) == 0 && a.has("-f"):
			return g.overwrites("HEAD", nil)
		case len(files) == 0:
			return Impact{}, false // a switch, which loses nothing
		case revision != "":
			return g.overwrites(revision, files, "--diff-filter=a") // files that it lacks stay
		}
		impact, ok := g.discards("diff-files", append([]string{"--"}, files...)...)
		if a.dashes < 0 && len(impact.Lines) == 0 { // it may name a remote's branch, not a file
			if a.has("-f") && len(files) == 1 {
				return impact, false
			}
			tracked, _ := g.run(0, append([]string{"ls-files", "-z", "--"}, files...)...)
			ok = len(tracked) > 0
			g.partial = false
		}
		return impact, ok
	}
}

// overwrites compares the work files with the revision that would replace them.
func (g *gitRunner) overwrites(revision string, files []string, options ...string) (Impact, bool) {
	id := g.commit(revision)
	if id == "" {
		return Impact{}, false
	}
	return g.discards("diff-index", slices.Concat(options, []string{id, "--"}, files)...)
}

func (g *gitRunner) discards(command string, args ...string) (Impact, bool) {
	files, ok := g.differing(command, args...)
	impact := Impact{Title: "Discards no changes"}
	if len(files) > 0 {
		impact.Title = "Discards changes in " + count(len(files), "file")
	}
	impact.list("", files, len(files))
	return impact, ok
}

// unquoted undoes git's quoting of an unusual name.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
