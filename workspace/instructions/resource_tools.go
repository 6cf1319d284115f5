package instructions

import (
	"fmt"
	"strings"

	"gatepost/workspace"
	"gatepost/workspace/settings"
)

// SkillTools returns the tool specifiers that loading the named skill grants. A
// project's skill grants none until the project is trusted and the user has
// accepted exactly that list.
func (l *Library) SkillTools(view *workspace.View, name string) []string {
	skill := findResource(l.scope(view), Skill, name)
	if skill == nil || !accepted(view, skill) {
		return nil
	}
	return skill.AllowedTools
}

// AgentTools returns the specifiers that narrow the named sub-agent: the only
// tools it may use, unless nil, and those it may not.
func (l *Library) AgentTools(view *workspace.View, name string) (only, not []string) {
	if found := findResource(l.scope(view), Agent, name); found != nil {
		return found.Tools, found.DisallowedTools
	}
	return nil, nil
}

// PendingSkill returns what View.Accept needs to accept the named skill's
// allowed-tools. The error says why there is nothing to accept.
func (l *Library) PendingSkill(view *workspace.View, name string) (settings.Pending, error) {
	switch skill := findResource(l.scope(view), Skill, name); {
	case skill == nil:
		return settings.Pending{}, fmt.Errorf("no skill is named %q; `gatepost resources list` shows them", name)
	case accepted(view, skill):
		return settings.Pending{}, fmt.Errorf("skill %q has no allowed-tools that await acceptance", name)
	case !view.Trusted:
		return settings.Pending{}, fmt.Errorf("this project is not trusted; first run `gatepost trust` on %q", view.Root)
	default:
		name, text := grant(skill)
		return view.Pending(skill.Path, name, text), nil
	}
}

// Unaccepted returns a note for each skill of dir's set whose allowed-tools await acceptance.
func (l *Library) Unaccepted(dir string, set *Resources) []settings.Problem {
	view := l.ws.At(dir)
	var notes []settings.Problem
	for _, skill := range set.Skills {
		if !accepted(view, skill) {
			notes = append(notes, settings.Problem{File: skill.Path, Key: "allowed-tools", Warning: true,
				Message: "allowed-tools grants nothing until you accept it with `gatepost resources accept " + skill.Name + "`"})
		}
	}
	return notes
}

func accepted(view *workspace.View, skill *Resource) bool {
	return !skill.FromProject() || len(skill.AllowedTools) == 0 || view.Accepted(grant(skill))
}

// grant returns the name and the text under which a skill's tools are accepted.
func grant(skill *Resource) (name, text string) {
	return "skill " + skill.Name, strings.Join(skill.AllowedTools, "\n") + "\n"
}
