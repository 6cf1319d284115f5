package program

import (
	"cmp"
	"slices"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
)

// remote says, on each effect of the command itself, what it does to which target on a service.
// The first effects are about the program's file, which may be anything, and are left alone.
func (s *Step) remote(first int) {
	u := s.use
	service := u.Service()
	if service == "" {
		s.markRecoverable()
		return
	}
	r := &effect.Remote{Service: service, Verb: u.Verb(), Target: s.target()}
	r.Uploads = u.Uploads(s.Stdin != nil && !s.Stdin.Known()) || slices.ContainsFunc(u.Flags, sendsFile) || slices.ContainsFunc(u.Operands, sendsFile)
	switch u.Requests() {
	case "git":
		s.gitRequest(r)
	case "forge":
		s.forgeRequest(r)
	case "http":
		s.httpRequest(r)
	case "copy":
		s.copyRequest(r)
	case "command", "line":
		s.innerCommand(r)
	case "postgres", "mysql", "sqlite":
		if understood := s.sqlRequest(r); !understood {
			return
		}
	}
	// An unknown flag may choose another target. All of a forge's flags for that are listed.
	if u.Strange != "" && (u.Requests() != "forge" || r.Verb != effect.VerbRead) {
		r.Target = ""
	}
	if u.DryRun(s.argv[1:]) && !s.hasOwn(effect.SecretsFile) {
		s.onlyTries(r)
	}
	if r.Destroys() && !s.hasOwn(effect.Destructive) && !s.hasOwn(effect.SecretsFile) {
		s.Does(effect.Destructive, "destroys or publishes something, which cannot be taken back")
	}
	effects := s.Part().Effects[first:]
	for i := range effects {
		if e := &effects[i]; e.Remote == nil && actsOnService(e, u.Requests()) {
			e.Remote = r
			e.Why = cmp.Or(e.Why, deedOn(e, r))
		}
	}
	// The first of equally severe findings gives a decision its reason.
	if at := slices.IndexFunc(effects, func(e effect.Effect) bool { return e.Own && e.Kind == effect.Destructive }); at > 0 && r.Destroys() {
		effects[0], effects[at] = effects[at], effects[0]
	}
}

// deedOn words what an effect does on a service, where that says more than its kind. It is empty otherwise.
func deedOn(e *effect.Effect, r *effect.Remote) string {
	switch {
	case e.Kind == effect.Destructive && !r.Destroys():
		return "changes something on " + r.Service
	case e.Kind == effect.Network && r.Uploads:
		return "uploads files"
	}
	return ""
}

// actsOnService reports whether an effect of a command that has a service is about that service.
func actsOnService(e *effect.Effect, requests string) bool {
	switch e.Kind {
	case effect.Network, effect.Destructive, effect.SecretsFile, effect.UnlistedCommand:
		return e.Own
	case effect.RunsProgram:
		return e.Own && requests == "command"
	default:
		return e.Op == effect.Fetch
	}
}

// hasOwn reports whether the command itself has earned a finding.
func (s *Step) hasOwn(kind effect.Kind) bool {
	return s.Part().Has(func(e effect.Effect) bool { return e.Own && e.Kind == kind })
}

// onlyTries turns the command into one that reads its target.
func (s *Step) onlyTries(r *effect.Remote) {
	r.Verb, r.Scope, r.Uploads = effect.VerbRead, "", false
	for i, e := range s.Part().Effects {
		if e.Own && e.Kind == effect.Destructive {
			s.Part().Effects[i] = effect.Effect{Kind: effect.Network, Own: true, Why: "only shows what it would do"}
		}
	}
}

// markRecoverable marks the destructive findings of a local command whose entry gives it a milder verb.
func (s *Step) markRecoverable() {
	isDestructive := func(a catalog.Action) bool { return a.Kind == effect.Destructive }
	if !slices.ContainsFunc(s.use.Actions, isDestructive) || s.use.Verb() == effect.VerbDestroy {
		return
	}
	for i, e := range s.Part().Effects {
		if e.Own && slices.Contains(s.use.Actions, catalog.Action{Kind: effect.Destructive, Why: e.Why, Preset: e.Preset}) {
			s.Part().Effects[i].Recoverable = e.Kind == effect.Destructive
		}
	}
}
