package library

import (
	"gatepost/workspace"
	"gatepost/workspace/resources"
)

// SkillTools returns the tool specifiers that loading the named skill grants.
// A project's skill grants none until the user has accepted exactly that list.
func (l *Library) SkillTools(view *workspace.View, name string) []string {
	skill := resources.Find(l.resourceScope(view), resources.Skill, name)
	if skill == nil || !accepted(view, skill) {
		return nil
	}
	return skill.AllowedTools
}

// AgentTools returns the specifiers that narrow the named sub-agent: the only
// tools it may use, unless nil, and those it may not.
func (l *Library) AgentTools(view *workspace.View, name string) (only, not []string) {
	if agent := resources.Find(l.resourceScope(view), resources.Agent, name); agent != nil {
		return agent.Tools, agent.DisallowedTools
	}
	return nil, nil
}

// Unaccepted returns those of dir's skills whose allowed-tools await acceptance.
func (l *Library) Unaccepted(dir string, set *resources.Set) []*resources.Resource {
	view := l.ws.At(dir)
	var skills []*resources.Resource
	for _, skill := range set.Skills {
		if !accepted(view, skill) {
			skills = append(skills, skill)
		}
	}
	return skills
}

func accepted(view *workspace.View, skill *resources.Resource) bool {
	return !skill.FromProject() || len(skill.AllowedTools) == 0
}
