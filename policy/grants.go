package policy

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/rules"
	"gatepost/workspace/state"
)

// GrantKind says what a Grant's Value names.
type GrantKind = state.PermitKind

// The kinds of grant.
const (
	GrantCommand   GrantKind = "command"   // a fingerprint
	GrantProgram   GrantKind = "program"   // a digest of a script, or of a program and subcommand with their finding
	GrantRemote    GrantKind = "remote"    // a target on a service with a verb, as the JSON of a settings.Answer
	GrantFile      GrantKind = "file"      // a real path that agents' or editors' configuration is kept in
	GrantTool      GrantKind = "tool"      // a tool; file tools only inside the roots
	GrantDirectory GrantKind = "directory" // a real directory outside the roots
	GrantHost      GrantKind = "host"      // a web host
)

// Grant is what one "allow for this session" covers.
type Grant = state.Permit

// directoryGrant covers reading in a real directory and, with write, changing it too.
func directoryGrant(dir string, write bool) Grant {
	if write {
		return Grant{Kind: GrantDirectory, Value: "write:" + dir}
	}
	return Grant{Kind: GrantDirectory, Value: "read:" + dir}
}

// grantedDirectory is the inverse of directoryGrant.
func grantedDirectory(g Grant) (dir string, write bool) {
	access, dir, _ := strings.Cut(g.Value, ":")
	return dir, access == "write"
}

// repeatGrant covers making one call of a tool many times in a row.
func repeatGrant(tool string) Grant {
	return Grant{Kind: GrantTool, Value: rules.DoomLoop + ":" + tool}
}

// covers reports whether one of the session's grants covers a fact.
func (j *judge) covers(g Grant, f *fact) bool {
	switch {
	case f.remote.Destroys():
		return false
	case g.Kind == GrantCommand:
		return j.class == commandTool && !f.consent && g.Value == j.digest()
	case g.Kind == GrantRemote:
		return j.remoteGrantCovers(g, f)
	case g.Kind == GrantProgram:
		return !f.consent && g.Value == j.programGrantOf(f)
	case g.Kind == GrantFile:
		return changesProtectedFile(f) && g.Value == f.Path
	case g.Kind != f.grant.Kind:
		return false
	case g.Kind == GrantDirectory:
		dir, write := grantedDirectory(g)
		return j.coversOutside(dir, write, f)
	}
	return g.Value == f.grant.Value && (j.class != commandTool || f.consent)
}

// programGrantOf returns the value of the GrantProgram that covers a fact, or "". It works that out once.
func (j *judge) programGrantOf(f *fact) string {
	if f.programGrant == nil {
		g, _ := j.programGrant(asCommandFact(j.trace.Parts, f))
		f.programGrant = &g.Value
	}
	return *f.programGrant
}

// changesProtectedFile reports whether a fact is about writing one file of configuration, such as a CI workflow.
func changesProtectedFile(f *fact) bool {
	return f.Kind == effect.AgentConfig && f.op == effect.Write && !f.guard
}

// skillAllows reports whether the allowed-tools of a loaded skill cover a fact.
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

// describeGrant says in the user's words what a grant for a directory, host or tool covers.
func describeGrant(g Grant) string {
	if g.Kind == GrantDirectory {
		dir, write := grantedDirectory(g)
		if write {
			return "reading and writing in " + dir
		}
		return "reading in " + dir
	}
	if g.Kind == GrantConnect {
		return describeConnect(g.Value)
	}
	if g.Kind == GrantFile {
		return "changing " + g.Value
	}
	if g.Kind == GrantHost {
		return "fetching from " + g.Value
	}
	if group, tool, _ := strings.Cut(g.Value, ":"); group == rules.DoomLoop {
		return "repeating " + tool + " calls"
	}
	switch g.Value {
	case rules.Edit:
		return "ordinary edits in the project"
	case Delete:
		return "deleting ordinary files in the project"
	case LeaveSandbox:
		return "running commands outside the sandbox"
	case UseNetwork:
		return "reaching the network from the sandbox"
	}
	return "every call of " + g.Value
}
