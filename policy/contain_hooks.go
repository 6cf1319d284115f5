package policy

import (
	"slices"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/shell"
	"gatepost/workspace/sandbox"
)

// runsCommitHooks lists the subcommands of git that make commits, and so run the project's hooks.
const runsCommitHooks = "commit merge rebase cherry-pick revert am pull"

// hooksToContain lists the git commands of the line that would run hooks.
func (j *judge) hooksToContain() (list []sandbox.Command) {
	for at := 1; at <= len(j.trace.Parts) && sandbox.ContainsChecks; at++ {
		part := j.trace.Part(at)
		if len(part.Argv) == 0 || program.Canonical(part.Argv[0]) != "git" || part.Task > 0 || j.isExempt(part) {
			continue
		}
		name := commandName(part)
		uses := slices.IndexFunc(part.Effects, func(e effect.Effect) bool { return e.Op == effect.Git })
		if len(name) < 2 || !catalog.Listed(runsCommitHooks, name[1]) || uses < 0 {
			continue
		}
		dir := part.Effects[uses].Real
		repo := j.trace.Repo(dir)
		if repo == nil || repo.Dir == "" || j.zone(dir) != inRoot || len(sandbox.Hooks(repo)) == 0 {
			continue
		}
		if command := j.commandOf(at); command != nil && !command.leaves {
			list = append(list, sandbox.Command{Offset: command.program, Scope: sandbox.Git, Dir: dir})
		}
	}
	return list
}

// DefinedFunctions lists the shell functions that a call defines.
func DefinedFunctions(call *Call) []string { return shell.Functions(call.Input.Command) }
