package policy

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/policy/word"
	"gatepost/workspace"
	"gatepost/workspace/file"
	"gatepost/workspace/git"
)

// gatherPart finds the facts of the part at a position.
func (j *judge) gatherPart(at int) {
	part, first := j.trace.Part(at), len(j.facts)
	view := j.view
	if part.RealDir != "" && j.call.Tool == Shell {
		view = j.viewOf(part.RealDir)
		j.gatherDir(at, view)
	}
	var match rules.Match
	if j.hasRules(view) && j.class != writeTool && ruleGroup(j.call.Tool) != rules.Read && j.call.Tool != WebFetch {
		match = j.match(view, j.subject(at))
	}
	j.matches = append(j.matches, match)

	reads := false
	usesRepoFiles := false // whether what it does depends on the repository's own files
	for i := range part.Effects {
		switch e := &part.Effects[i]; e.Op {
		case effect.Note:
			if e.Kind == effect.Reads {
				reads = true
			} else {
				j.gatherNote(at, view, e)
			}
		case effect.Git:
			usesRepoFiles = true
			j.gatherGit(at, view, e)
		case effect.Trust:
			usesRepoFiles = true
		case effect.Fetch:
			j.gatherFetch(at, view, e)
		case effect.Escape:
			j.gatherEscape(at, e)
		default:
			j.gatherPath(at, e)
		}
	}
	if j.call.Tool == Shell {
		j.gatherOtherCheckout(at, view, first)
	}
	if part.InCheck {
		j.keepHighRisk(at, first)
	}
	// A command always has a fact of its own, for the rules and the mode to settle.
	needsFact := match.Restricts() || reads && !part.Quiet && !part.InCheck
	if needsFact && !slices.ContainsFunc(j.facts[first:], func(f fact) bool { return f.covered && !f.silent }) {
		f := j.add(at, view, effect.Reads, "It only reads.")
		f.covered, f.needsTrust = true, usesRepoFiles
		if usesRepoFiles && !j.trusted(view) {
			f.Reason = "`" + j.name(at) + "` does what the repository's own files tell it to."
		}
	}
}

// name is what a part is called in a reason.
func (j *judge) name(at int) string {
	part := j.trace.Part(at)
	switch {
	case j.call.Tool == MCP:
		return j.call.Subject()
	case j.call.Tool != Shell || len(part.Argv) == 0:
		return j.call.Tool
	}
	return shorten(word.Show(strings.Join(commandName(part), " ")))
}

// commandName returns the words that name a part's command: the program and its subcommands.
func commandName(part *effect.Part) []string {
	if part.Plain != nil {
		return part.Plain[:max(part.Named, 1)]
	}
	return part.Argv[:max(part.Named, 1)]
}

// gatherNote turns an effect that is no access to a file into a fact.
func (j *judge) gatherNote(at int, view *workspace.View, e *effect.Effect) {
	reason := shorten(e.Why)
	if e.Own {
		reason = "`" + j.name(at) + "` " + cmp.Or(reason, e.Kind.Deed()) + "."
	}
	f := j.add(at, view, e.Kind, reason)
	f.blind, f.preset, f.guard = e.Blind, e.Preset, e.Unread
	f.remote, f.recoverable = e.Remote, e.Recoverable
	switch e.Kind {
	case effect.SecretsFile:
		f.guard, f.readOnly = true, true
	case effect.SelfProtection, effect.Forbidden:
		f.refusal = true
	case effect.ChangesRepository:
		f.covered, f.preset = true, gitLocal
	case effect.RunsProgram, effect.GitInternals, effect.AgentConfig, effect.OutsideProject:
	default:
		f.covered = e.Own
	}
	if j.call.Tool != Shell && e.Own {
		f.grant = Grant{Kind: GrantTool, Value: j.name(at)}
		f.readOnly = j.class == webTool
	}
}

// gatherDir judges the directory that a command runs in.
func (j *judge) gatherDir(at int, view *workspace.View) {
	part := j.trace.Part(at)
	zone := j.zone(part.RealDir)
	if zone == inRoot || zone == inExtra || part.Quiet || len(part.Argv) == 0 {
		return
	}
	if zone == outside && part.Dir == j.cwd {
		j.gatherPath(at, &effect.Effect{Op: effect.List, Path: part.Dir, Real: part.RealDir})
	}
	if part.Has(func(e effect.Effect) bool { return e.Op == effect.Trust || e.Kind == effect.ProjectCheck }) {
		j.add(at, view, effect.RunsProgram, "`"+j.name(at)+"` would run code in "+j.show(part.RealDir)+", which is not part of the project.")
	}
}

// gatherGit judges the repository that git would use, whose configuration can run programs.
func (j *judge) gatherGit(at int, view *workspace.View, e *effect.Effect) {
	if e.Real == view.Top && git.IsCheckout(e.Real) {
		return
	}
	repo := j.trace.Repo(e.Real)
	if repo == nil {
		return
	}
	// A worktree of a bare repository is all that some people have.
	genuine := repo.Kind != git.Foreign || repo.Top == view.Top && repo.Dir != "" && !file.Within(view.Top, repo.Dir)
	if !genuine || !file.Within(repo.Top, view.Top) && j.isStray(repo.Top, e.Real) {
		j.add(at, view, effect.RunsProgram, "git would use "+j.show(repo.Top)+", which is not one of the project's repositories and can make git run programs.")
	}
}

// isStray reports whether git, run in dir, would use a repository at top that is none of the user's
// own. It is false where dir is itself outside, which has a finding of its own.
func (j *judge) isStray(top, dir string) bool {
	switch j.zone(top) {
	case inRoot, inExtra:
		return false
	case outside:
		here := j.zone(dir)
		return here != outside && here != inExtra
	default:
		return true
	}
}

// typedCommand returns the position of the outermost task whose body holds the part
// at a position. For a part in no task's body, it is that position.
func typedCommand(parts []effect.Part, at int) int {
	for parts[at-1].Task > 0 {
		at = parts[at-1].Task
	}
	return at
}
