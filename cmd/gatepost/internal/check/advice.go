package check

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/policy/effect"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// advise says how the user could let the call run.
func (c *Checker) advise(call *policy.Call, d policy.Decision) (advice []string) {
	settingsFile := c.Workspace.SettingsFile()
	view := c.Workspace.At(call.Cwd)
	stoppedBy := func(test func(policy.Finding) bool) bool {
		return slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Decision != policy.Allow && test(f) })
	}
	if !d.Trusted && d.Root != "" && len(view.Roots) > 0 {
		advice = append(advice, "This folder is not trusted, so only plain reads run. To trust it:\n  gatepost trust "+display.ShellWord(d.Root))
	}
	if d.Decision != policy.Allow && d.Trusted && len(view.Settings.Pending) > 0 {
		advice = append(advice, "This project's settings would loosen the gate, and you have not accepted them. To see them:\n  gatepost trust accept")
	}
	if d.Decision == policy.Deny {
		if stoppedBy(func(f policy.Finding) bool { return f.Decision == policy.Deny && f.Source != nil }) {
			advice = append(advice, "To allow it, change the setting named above.")
		}
		return advice
	}
	if c.probe != nil && !c.probe.Holds() && d.Deferred {
		advice = append(advice, "Code that cannot be read would run contained, but that does not work on this machine: "+c.probe.Problem+".")
	}
	offers := c.Engine.Offers(call, &c.Session, d)
	for _, preset := range offers.Presets {
		advice = append(advice, fmt.Sprintf("To let such commands run, add %q to \"presets\" in %s.", preset, settingsFile))
	}
	if len(offers.Rules) > 0 {
		text := "To always allow it, add to \"rules\" in " + settingsFile + ":"
		for _, rule := range offers.Rules {
			line, _ := json.Marshal(rule)
			text += "\n  " + string(line)
		}
		return append(advice, text)
	}
	inAnotherFolder := func(f policy.Finding) bool {
		return f.Kind == effect.OutsideProject && f.Path != "" && filepath.Dir(f.Path) != file.RealOr(view.Dirs.Home)
	}
	switch {
	case stoppedBy(func(f policy.Finding) bool { return f.Kind == effect.SecretsFile && f.Path != "" }):
		advice = append(advice, "To always allow that file, give its exact path an \"allow\" under \"permission\" in "+settingsFile+".")
	case stoppedBy(inAnotherFolder):
		advice = append(advice, "To allow that folder, add it to \"readableDirectories\" or \"additionalDirectories\" in "+settingsFile+".")
	case stoppedBy(func(f policy.Finding) bool { return f.Step == policy.ByMode && !f.Untrusted }):
		advice = append(advice, "To allow it, approve it when the agent asks.")
	}
	return advice
}
