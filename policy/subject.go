package policy

import (
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace"
)

// addCommandContext tells a subject about the line, wrappers, variables and task around the part at a
// position.
func (j *judge) addCommandContext(subject *rules.Subject, at int) {
	parts := j.trace.Parts
	subject.Line, subject.Top = j.call.Input.Command, j.view.Top
	for inner := at; inner > 0; inner = parts[inner-1].Wrapper {
		part := &parts[inner-1]
		if inner > 1 && assignsFor(&parts[inner-2], part) {
			subject.Assigns = append(subject.Assigns, parts[inner-2].Assigns...)
		}
		if inner != at && len(part.Argv) > 0 {
			subject.Wrappers = append(subject.Wrappers, part)
			subject.Assigns = append(subject.Assigns, part.Assigns...)
		}
	}
	if at > 0 && parts[at-1].Task > 0 {
		task := typedCommand(parts, at)
		subject.InAllowedTask = slices.ContainsFunc(j.matches[task-1].Allow, func(r *rules.Rule) bool { return r.Mentions(parts[task-1].TaskName) })
	}
}

// subject describes a part to the rules for its tool.
func (j *judge) subject(at int) *rules.Subject {
	subject := &rules.Subject{Group: ruleGroup(j.call.Tool), Tool: rules.ToolName(j.call.Tool), Text: j.call.Subject()}
	if j.call.Tool != Shell {
		return subject
	}
	part := &effect.Part{}
	if at > 0 {
		part = j.trace.Part(at)
	}
	subject.Part = part
	// A rule for every command is not about wrappers, task bodies or the shell's own work.
	byShell := len(part.Argv) == 0 && j.call.Input.followed()
	subject.Specific = at > 0 && (part.Quiet || part.Task > 0 || byShell)
	j.addCommandContext(subject, at)
	subject.PartPaths = func() (list []rules.Path) {
		for i := range part.Effects {
			if e := &part.Effects[i]; e.Real != "" {
				list = append(list, j.pathOf(j.view.Of(e.Real), e.Path, e.Real))
			}
		}
		return list
	}
	return subject
}

// match finds the rules for a subject in a root.
func (j *judge) match(view *workspace.View, subject *rules.Subject) (m rules.Match) {
	// The rules of the root in which the session began deny and ask everywhere, but allow only there.
	if j.origin != j.view {
		j.engine.ruleSetOf(j.origin).rules.Match(&m, subject)
		m.Allow = nil
	}
	j.ruleSet.rules.Match(&m, subject)
	if view != j.view {
		m.Allow = nil
		j.engine.ruleSetOf(view).rules.Match(&m, subject)
	}
	for i, active := range j.modesIn(view) {
		allowed := len(m.Allow)
		if active.profile != nil {
			// A profile that only narrows allows nothing that the session's own mode would not.
			active.profile.Match(&m, subject)
			if i > 0 && j.modes[0].mode != fullMode {
				m.Allow = m.Allow[:allowed]
			}
		}
	}
	if j.extra != nil {
		j.extra.Match(&m, subject)
	}
	return m
}

// hasRules reports whether any rule could apply in a root.
func (j *judge) hasRules(view *workspace.View) bool {
	if view != j.view || j.origin != j.view {
		return true
	}
	return !j.ruleSet.rules.Empty() || j.extra != nil || slices.ContainsFunc(j.modes, func(m activeMode) bool { return m.profile != nil })
}
