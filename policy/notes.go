package policy

import (
	"path/filepath"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

// movableAgents keep their files in a folder that a variable or a link can move.
var movableAgents = [...]string{"claude", "codex", "gemini", "copilot", "cursor", "opencode"}

// inAgentFolder names a real path as if the agent's folder that holds it were
// in its usual place, from the home directory. It returns "" for any other path.
func (j *judge) inAgentFolder(real string) string {
	for _, name := range movableAgents {
		if rel, ok := file.Rel(file.RealOr(agent.Folder(name, j.view.Dirs.Home)), real); ok {
			return "." + name + "/" + places.Normal(rel)
		}
	}
	return ""
}

// agentReadable reports whether a real path is among what agents install or keep for themselves to read.
func (j *judge) agentReadable(real string) bool {
	moved := j.inAgentFolder(real)
	return places.AgentReadable(j.fromHome(real)) || places.AgentReadable(moved) || places.AgentMemory(moved, j.projects())
}

// writesOwnNotes reports whether an access writes a plan or a memory that an agent keeps for itself.
func (j *judge) writesOwnNotes(a *access) bool {
	if a.Op != effect.Write || a.Other != "" && j.isDir(a.Other) {
		return false
	}
	if a.zone == inRoot {
		return places.AgentPlan(a.ruleSet.name(a.Real))
	}
	moved := j.inAgentFolder(a.Real)
	if places.AgentPlan(j.fromHome(a.Real)) || places.AgentPlan(moved) {
		return true
	}
	return places.AgentMemory(moved, j.projects()) && (filepath.Ext(a.Real) == ".md" || filepath.Base(a.Real) == "memory")
}

// projects lists the folders by which an agent may know the session's project.
func (j *judge) projects() []string {
	return []string{j.origin.Root, j.origin.Top, j.origin.Repository(), j.session.Origin}
}
