package policy

import (
	"path/filepath"
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/program"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
	"gatepost/workspace/settings"
)

// A remembered answer is a yes that lasts, for a session or as a saved rule. It is about a target on a
// service, a script, an outside folder, or a program with its subcommand, and never covers what destroys.

// isBeyondAnswers reports whether a fact is about something that no remembered answer covers.
func (j *judge) isBeyondAnswers(f *fact) bool {
	if f.remote != nil {
		return f.remote.Destroys()
	}
	return f.Kind == effect.UnlistedCommand && f.part > 0 && program.NamedForDestruction(j.trace.Part(f.part))
}

// remoteAnswer returns the answer about a fact's target and verb, if those are known.
func remoteAnswer(f *fact) (settings.Rule, bool) {
	r := f.remote
	if r == nil || r.Target == "" || r.Destroys() {
		return settings.Rule{}, false
	}
	return settings.Rule{Tool: rules.Bash, Action: "allow", Answer: settings.Answer{
		Service: r.Service, Target: r.Target, Scope: r.Scope, Verb: r.Verb.String(), Uploads: r.Uploads,
	}}, true
}

// coversRemote reports whether an answer covers an effect on a service: its own verb and scope, or a milder verb.
func coversRemote(a *settings.Answer, r *effect.Remote) bool {
	if r == nil || r.Destroys() || r.Service != a.Service || r.Target != a.Target || r.Uploads && !a.Uploads {
		return false
	}
	verb := effect.ParseVerb(a.Verb)
	return r.Verb < verb || r.Verb == verb && r.Scope == a.Scope
}

// scriptOf returns the real path of the file of code that a fact is about running, or "".
func (j *judge) scriptOf(f *fact) string {
	if f.part == 0 || j.call.Tool != Shell || f.remote != nil || f.blind&effect.BlindRun != 0 {
		return ""
	}
	part := j.trace.Part(f.part)
	var run []string
	for _, e := range part.Effects {
		if e.Op == effect.Run {
			run = append(run, e.Real)
		}
	}
	// The project's own copy of a listed tool is not the script.
	if len(run) > 0 && hasNote(part, effect.ProjectCheck) && filepath.Base(part.Argv[0]) != part.Argv[0] {
		run = run[1:]
	}
	if len(run) != 1 {
		return ""
	}
	aboutItsPlace := f.op == effect.Run && f.Path == run[0] && (f.Kind == effect.RunsProgram || f.Kind == effect.OutsideProject)
	if aboutItsPlace || f.covered && f.Kind == effect.UnlistedCommand {
		return run[0]
	}
	return ""
}

// inMainCheckout names a file of a worktree as the same file of its root, with which it shares its rules.
func inMainCheckout(f *fact, real string) string {
	if rel, inside := file.Rel(f.view.Top, real); inside && f.view.Top != f.view.Root {
		return filepath.Join(f.view.Root, rel)
	}
	return real
}

// outsidePlace returns what an answer about an outside path is given for: its repository, or else its folder.
// Where that would be the home or a system folder, it is the file alone, and only for reading.
func (j *judge) outsidePlace(f *fact) (place string, write, ok bool) {
	if f.grant.Kind != GrantDirectory {
		return "", false, false
	}
	dir, write := grantedDirectory(f.grant)
	tooWide := func(dir string) bool { return file.Within(dir, j.home()) || places.System(places.Normal(dir)) }
	if tooWide(dir) {
		return f.Path, false, !write && f.Path != dir
	}
	if repo := j.trace.Repo(dir); repo != nil && !tooWide(repo.Top) && !file.Within(repo.Top, j.view.Top) {
		dir = repo.Top
	}
	return dir, write, j.coversOutside(dir, write, f)
}

// coversOutside reports whether an answer for reading, or also writing, in a folder covers a fact.
func (j *judge) coversOutside(dir string, write bool, f *fact) bool {
	if f.grant.Kind != GrantDirectory || !file.Within(dir, f.Path) {
		return false
	}
	return f.readOnly || write && !places.RunsAtLogin(j.fromHome(f.Path))
}

// savedAnswerFor returns a saved rule about a target, script or folder that covers a fact, or nil.
func (j *judge) savedAnswerFor(f *fact) *rules.Rule {
	answers := j.engine.ruleSetOf(f.view).rules.Answers()
	if len(answers) == 0 || j.isBeyondAnswers(f) {
		return nil
	}
	f = asCommandFact(j.trace.Parts, f)
	script := inMainCheckout(f, j.scriptOf(f))
	at := slices.IndexFunc(answers, func(r rules.Rule) bool {
		switch {
		case r.Script != "":
			return r.Script == script
		case r.Directory != "":
			return j.coversOutside(r.Directory, effect.ParseVerb(r.Verb) >= effect.VerbChange, f)
		}
		return coversRemote(&r.Answer, f.remote)
	})
	if at < 0 {
		return nil
	}
	return &answers[at]
}

// mayCover reports whether an allow rule that matches a fact's command is one that may cover
// the fact. One that the user wrote by hand always is.
func (j *judge) mayCover(r *rules.Rule, f *fact) bool {
	switch {
	case r.Service != "":
		return coversRemote(&r.Answer, f.remote)
	case len(r.Clears) == 0 && r.Verb == "":
		return true
	case f.remote != nil:
		return !f.remote.Destroys() && (r.Verb == "" || f.remote.Verb <= effect.ParseVerb(r.Verb))
	case f.Kind == effect.Destructive:
		return r.Verb == "" || f.recoverable
	}
	return !j.isBeyondAnswers(f) || j.trace.Part(f.part).Task > 0 || program.NamedForDestruction(&effect.Part{Argv: r.Words()})
}
