package doctor

import (
	"strings"

	"gatepost/workspace"
	"gatepost/workspace/sandbox"
)

// Containment tries the sandbox anew, and says what it does for the project in view.
func Containment(view *workspace.View) Check {
	var s Section
	mode := view.Settings.Sandbox.Mode
	setIn, _ := view.Settings.Where("sandbox.mode", "")
	if mode == "off" && setIn != "" {
		s.add(OK, "", "The sandbox is off, so code that Gatepost cannot read is not contained.")
		return s.Checks[0]
	}
	switch probe := sandbox.ProbeAgain(view.Dirs, view.Roots...); {
	case mode != "off" && !probe.Holds():
		s.add(Fault, strings.TrimSpace(probe.Fix()+" Or take sandbox.mode out of your settings."), "sandbox.mode is %s, so no command can run: %s.", mode, probe.Problem)
	case mode != "off":
		s.add(OK, "", "The sandbox is %s, on %s.", mode, probe.Backend)
	case probe.Holds():
		s.add(OK, "", "Containment works, on %s.", probe.Backend)
	default:
		s.add(Note, probe.Fix(), "Containment does not work, so scripts are left to the agent and checks run with your rights: %s.", probe.Problem)
	}
	return s.Checks[0]
}
