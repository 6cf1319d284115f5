package preview

import (
	"cmp"
	"slices"
	"strings"
)

// planPush compares with the remote-tracking branches, and so never reaches the
// network.
func planPush(args []string) gitProbe {
	a, ok := parseArguments(args, "-f --force --force-with-lease", "--force-if-includes", "-u --set-upstream", "-q --quiet", "-v --verbose",
		"--no-verify", "--atomic", "--follow-tags", "-o --push-option =")
	plus := func(refspec string) bool { return strings.HasPrefix(refspec, "+") }
	if !ok || !a.has("-f") && !slices.ContainsFunc(a.operands, plus) {
		return nil
	}
	return func(g *gitRunner) (impact Impact, ok bool) {
		remote, refspecs := "", []string{"HEAD"}
		if len(a.operands) > 0 {
			remote = a.operands[0]
		}
		if len(a.operands) > 1 {
			refspecs = a.operands[1:]
		}
		total := 0
		for _, refspec := range refspecs {
			if !a.has("-f") && !plus(refspec) {
				continue
			}
			source, tracking := g.pushTarget(remote, strings.TrimPrefix(refspec, "+"), len(a.operands) < 2)
			from, to := g.commit("refs/remotes/"+tracking), g.commit(source)
			if tracking == "" || from == "" || to == "" {
				impact.Lines = append(impact.Lines, refspec+": no fetched branch to compare with")
				impact.Partial = true
				continue
			}
			commits, listed := g.dropped(from, to)
			if !listed {
				return impact, false
			}
			total += len(commits)
			ok = true
			impact.list(tracking+" loses:", commits, len(commits))
		}
		impact.Title = "Drops " + count(total, "commit") + " from the remote"
		if total == 0 {
			impact.Title = "Drops no commit that is known here"
		}
		impact.Lines = append(impact.Lines, "This is as of the last fetch; the remote may have more.")
		return impact, ok
	}
}

// pushTarget returns the revision that is pushed, and the remote-tracking branch
// of the one it replaces, or "".
func (g *gitRunner) pushTarget(remote, refspec string, implied bool) (source, tracking string) {
	source, destination, _ := strings.Cut(refspec, ":")
	if implied { // the configuration decides
		names, _ := g.run('\n', "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{push}")
		name, ok := strings.CutPrefix(strings.Join(names, ""), "refs/remotes/")
		if ok && (remote == "" || strings.HasPrefix(name, remote+"/")) {
			return source, name
		}
	}
	destination = cmp.Or(destination, source)
	if destination == "HEAD" || destination == "@" {
		destination = g.repo.Branch()
	}
	if destination == "" || source == "" {
		return source, ""
	}
	return source, cmp.Or(remote, "origin") + "/" + strings.TrimPrefix(destination, "refs/heads/")
}
