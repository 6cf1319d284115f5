package policy

import (
	"cmp"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace/file"
)

// literalAllow returns the allow rule that names the very path of a fact, or nil.
func literalAllow(f *fact) *rules.Rule {
	if i := slices.IndexFunc(f.path.Allow, (*rules.Rule).Literal); i >= 0 && f.path.Ask == nil {
		return f.path.Allow[i]
	}
	return nil
}

// allowing returns an allow rule that covers a fact, a saved one if there is any.
func (j *judge) allowing(f *fact) (found *rules.Rule) {
	consider := func(candidates []*rules.Rule, fits func(*rules.Rule) bool) {
		for _, r := range candidates {
			if saved := slices.Contains(r.Clears, string(f.Kind)); (saved || len(r.Clears) == 0 && found == nil) && (fits == nil || fits(r)) {
				found = r
			}
		}
	}
	switch {
	case f.consent:
		return nil
	case f.Kind == effect.OutsideProject && f.Path != "":
		consider(f.outside.Allow, nil)
		if r := literalAllow(f); r != nil && j.engine.Secret(f.view, f.Path) {
			return r
		}
	case f.covered && (j.class != commandTool || f.Kind == effect.EditInProject):
		consider(f.path.Allow, func(r *rules.Rule) bool { return !r.Imported || f.Kind != effect.Destructive })
	case f.Kind == effect.AgentConfig || f.Kind == effect.GitInternals:
		consider(f.path.Allow, func(r *rules.Rule) bool {
			return namesProtected(r, f) && (f.op == effect.Write || f.op == effect.Delete && j.class != commandTool && !r.Imported)
		})
	}
	if f.part == 0 || j.trace.Part(f.part).Task == 0 {
		// What the shell does around a command, only a rule for every command covers.
		around := f.Kind == effect.ShellExpansion && f.blind == 0
		consider(j.command(f).Allow, func(r *rules.Rule) bool {
			if f.covered {
				return !r.Imported || f.Kind != effect.Destructive || j.alwaysHas(r, f)
			}
			return around && !r.Specific() || j.spelledOut(r, f)
		})
		return cmp.Or(found, j.allowingVariables(f))
	}
	for at := j.trace.Part(f.part).Task; at > 0; at = j.trace.Part(at).Task {
		if task := j.trace.Part(at); task.Task == 0 {
			consider(j.matches[at-1].Allow, func(r *rules.Rule) bool {
				return r.Mentions(task.TaskName) || f.covered && (f.Risk == effect.Low || !r.Specific())
			})
		}
	}
	return found
}

// allowingVariables returns an allow rule for the command that a fact's variables are set for, if it covers them.
func (j *judge) allowingVariables(f *fact) *rules.Rule {
	at := assignedCommand(j.trace.Parts, f)
	if at == 0 {
		return nil
	}
	// A rule for a mere wrapper says nothing of the variables that its command gets.
	wraps := j.trace.Part(at).Quiet
	for _, r := range j.matches[at-1].Allow {
		if coversVariables(r, j.trace.Parts, f) && (!wraps || slices.ContainsFunc(j.trace.Part(f.part).Assigns, r.Assigns)) {
			return r
		}
	}
	return nil
}

// permitting returns the entry of permissionAllow that clears a fact, or "".
func (j *judge) permitting(f *fact) string {
	prefixes := f.view.Settings.PermissionAllow
	if len(prefixes) == 0 || f.part == 0 || j.class != commandTool || f.Risk.Rank() > effect.Uncertain.Rank() || f.needsTrust && !j.trusted(f.view) {
		return ""
	}
	part := j.trace.Part(f.part)
	for at, applies := f.part, f.covered && part.Task == 0; at > 0; {
		around := j.trace.Part(at)
		for _, prefix := range prefixes {
			if applies && rules.HasPrefix(around, prefix) && (at == f.part || around.TaskName == "" || slices.Contains(strings.Fields(prefix), around.TaskName)) {
				return prefix
			}
		}
		if around.Task > 0 {
			at, applies = around.Task, j.trace.Part(around.Task).Task == 0
		} else {
			at, applies = around.Wrapper, f.covered && f.Kind == effect.UnlistedCommand
		}
	}
	return ""
}

func (j *judge) covers(g Grant, f *fact) bool {
	switch {
	case g.Kind == GrantCommand:
		return j.class == commandTool && !f.consent && g.Value == j.digest()
	case g.Kind != f.grant.Kind:
		return false
	case g.Kind == GrantDirectory:
		access, dir, _ := strings.Cut(g.Value, ":")
		return file.Within(dir, f.Path) && (access == "write" || f.readOnly)
	}
	return g.Value == f.grant.Value && (j.class != commandTool || f.consent)
}

func (j *judge) skillAllows(f *fact) bool {
	subject := j.subject(f.part)
	if j.class != commandTool && f.Path != "" {
		path := j.pathOf(f.view, f.Path, f.Path)
		subject.Path = &path
	} else if j.call.Tool == WebFetch {
		subject.URL = rules.ParseURL(j.call.Input.URL)
	}
	var m rules.Match
	rules.Granting(j.session.SkillTools, j.view.Dirs).Match(&m, subject)
	return len(m.Allow) > 0
}
