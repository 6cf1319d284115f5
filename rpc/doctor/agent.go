package doctor

import (
	"os/exec"
	"path/filepath"
	"time"

	"gatepost/rpc/hook"
	"gatepost/rpc/install"
	"gatepost/workspace"
)

// examineAgent has no checks for an agent whose settings are sound and lack the hook.
func examineAgent(view *workspace.View, name string, lastSeen time.Time) (s Section, registered bool) {
	s.Title = install.Title(name)
	scopes := []install.Options{{Dirs: view.Dirs}}
	if len(view.Roots) > 0 {
		scopes = append(scopes, install.Options{Dirs: view.Dirs, Project: view.Top})
	}
	for _, scope := range scopes {
		r, err := install.Inspect(scope, name)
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
				for _, obstacle := range install.Obstacles(view.Dirs, view.Top, name, r) {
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
	if name == hook.Codex && view.Settings.Sandbox.Mode != "off" && install.CodexHasSandbox(view.Dirs, view.Top) {
		s.add(Fault, `Set sandbox.mode to off, or Codex's sandbox_mode to "danger-full-access".`,
			"Gatepost's sandbox cannot start inside Codex's own, so commands are refused.")
	}
	if gap := redactionGap(name); gap != "" {
		s.add(Note, "", "Redaction is not enforced for %s.", gap)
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
	case !install.IsRunning(path):
		s.add(Note, again, "The hook runs %s, which is not this build of Gatepost.", program)
	}
}

// redactionGap names the output that an agent lets no hook replace.
func redactionGap(name string) string {
	switch name {
	case hook.Claude, hook.Copilot, hook.OpenCode:
		return "the errors of failed calls"
	case hook.Codex:
		return "what it reads back from a command that is still running"
	case hook.Cursor:
		return "the output of tools other than MCP"
	case hook.VSCode:
		return "the output of any tool"
	}
	return ""
}
