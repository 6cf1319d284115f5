package policy

import (
	"path/filepath"
	"slices"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

// inAgentFolder names a real path as if the agent's folder that holds it were
// in its usual place, from the home directory. It returns "" for any other path.
func (j *judge) inAgentFolder(real string) string {
	return j.usualName(real, func(*agent.Descriptor, agent.Location) bool { return true })
}

// usualName is inAgentFolder for the folders that consider accepts. Of several
// that hold the path, the innermost counts.
func (j *judge) usualName(real string, consider func(*agent.Descriptor, agent.Location) bool) string {
	name, longest := "", 0
	for _, d := range agent.All() {
		for _, folder := range d.Folders {
			if !consider(d, folder) {
				continue
			}
			dir := file.RealOr(folder.Path(j.view.Dirs.Home))
			if rel, ok := file.Rel(dir, real); ok && len(dir) > longest {
				name, longest = folder.Usual+"/"+places.Normal(rel), len(dir)
			}
		}
	}
	return name
}

// isMovedHookFile reports whether an access is to a hook file in an agent's
// folder that a variable or a link has moved.
func (j *judge) isMovedHookFile(a *access) bool {
	name := ""
	switch ending := filepath.Ext(a.Real); {
	case a.zone != inRoot:
		name = j.inAgentFolder(a.Real)
	case slices.Contains([]string{".json", ".jsonc", ".toml", ".js", ".mjs", ".ts"}, ending):
		// Changes in a root are frequent, so few folders are looked up for them.
		// behindHookLink finds the settings files that a link leads to.
		name = j.usualName(a.Real, func(d *agent.Descriptor, folder agent.Location) bool {
			return folder.Moved(j.view.Dirs.Home) != "" || d.Hooks.Plugin != nil && folder == d.Folders[0]
		})
	}
	_, hooks := places.Protected(name, a.whole())
	return hooks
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
