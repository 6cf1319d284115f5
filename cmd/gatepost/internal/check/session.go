package check

import (
	"os"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/sandbox"
)

// SessionAt is the session of an agent whose calls are saved and contained as a hook would have it there.
func (c *Checker) SessionAt(view *workspace.View) policy.Session {
	session := withSafeguards(c.Session, view)
	if session.Contains != policy.Uncontained && !c.containmentHolds(view) {
		session.Contains = policy.Uncontained
	}
	return session
}

// withSafeguards gives a session the saving and the containment that a root's settings ask for.
func withSafeguards(session policy.Session, view *workspace.View) policy.Session {
	session.Saves = view.Settings.Undo.Enabled
	if setIn, _ := view.Settings.Where("sandbox.mode", ""); setIn == "" && policy.Defers(session.Mode, view.Settings) {
		session.Contains = policy.ContainedByGatepost
	}
	return session
}

// containmentHolds takes the last probe, or runs one in a temporary folder, to leave no state behind.
func (c *Checker) containmentHolds(view *workspace.View) bool {
	if c.probe == nil {
		if found, known := sandbox.LastProbe(view.Dirs, view.Roots...); known {
			c.probe = &found
		}
	}
	if c.probe == nil {
		dir, err := os.MkdirTemp("", "gatepost-check-")
		if err != nil {
			return false
		}
		defer os.RemoveAll(dir)
		dirs := view.Dirs
		dirs.State = dir
		c.probe = new(sandbox.ProbeAgain(dirs, view.Roots...))
	}
	return c.probe.Holds()
}
