package doctor

import (
	"os/exec"
	"path/filepath"
	"time"

	"gatepost/workspace"
	"gatepost/workspace/agent"
)

// examineAgent has no checks for an agent whose settings are sound and lack the hook.
func examineAgent(view *workspace.View, name string, lastSeen time.Time) (s Section, registered bool) {
	s.Title = agent.Title(name)
	scopes := []agent.InstallOptions{{Dirs: view.Dirs}}
	if len(view.Roots) > 0 {
		scopes = append(scopes, agent.InstallOptions{Dirs: view.Dirs, Project: view.Top})
	}
	for _, scope := range scopes {
		r, err := agent.Inspect(scope, name)
		if err != nil {
			s.add(Fault, "Repair that file.", "%v.", err)
		} else if r != nil {
			again := "Run `gatepost install " + name + "`."
			if scope.Project != "" {
				again = "Run `gatepost install --project " + name + "`."
			}
			s.add(OK, "", "The hook is registered in %s.", r.File)
			checkProgram(&s, r.Program, again)
			for _, fault := range r.Faults {
				s.add(Fault, again, "%s", fault)
			}
			if !registered {
				for _, obstacle := range agent.Obstacles(view.Dirs, view.Top, name, r) {
					s.add(Fault, obstacle.Fix, "%s", obstacle.Problem)
				}
			}
			registered = true
		}
	}
	if !registered {
		return s, false
	}
	if lastSeen.IsZero() {
		s.add(Note, "Restart it, have it read a file, and check again.", "No call has been seen in the last 30 days.")
	} else {
		s.add(OK, "", "The last call was seen on %s.", lastSeen.Local().Format("2006-01-02 at 15:04"))
	}
	d := agent.Named(name)
	plain := agent.Run{Dirs: view.Dirs, Project: view.Top, Arguments: []string{}, BubblewrapWorks: true}
	if d.Sandbox != nil && view.Settings.Sandbox.Mode == "read-only" && d.Sandbox(plain) == agent.Sandboxed {
		s.add(Fault, "Set sandbox.mode to workspace-write, or switch "+d.Title+"'s sandbox off.",
			"Gatepost's read-only sandbox may not start inside %s's own, and commands are then refused.", d.Title)
	}
	if d.Unredacted != "" {
		s.add(Note, "", "Redaction is not enforced for %s.", d.Unredacted)
	}
	return s, true
}

// checkProgram never runs the program, which a project's file may name.
func checkProgram(s *Section, program, again string) {
	path, err := exec.LookPath(program)
	switch {
	case err != nil:
		s.add(Fault, again, "The hook runs %s, which is missing or cannot be run.", program)
	case !filepath.IsAbs(program):
		s.add(Fault, again, "The hook runs %s, which an agent with another PATH or folder will not find.", program)
	case !agent.IsRunning(path):
		s.add(Note, again, "The hook runs %s, which is not this build of Gatepost.", program)
	}
}
