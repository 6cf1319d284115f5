package powershell

import (
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// location returns the value of $PWD.
func (s *shell) location() value {
	if len(s.dirs) > 1 || s.dirs[0] == "" {
		return anyObject()
	}
	return value{words: []word.Word{program.PathWord(s.dirs[0])}, class: location}
}

// changeLocation follows Set-Location, Push-Location and Pop-Location. After a failure the line goes on.
func (c *call) changeLocation() {
	step := c.computes()
	step.Part().Quiet = true
	target := c.newLocation()
	if !target.Known() || c.dir == "" && !file.Rooted(target.Text) {
		step.Note(effect.ShellExpansion, effect.BlindRead, "The directory to change to is not known until the command runs.")
		c.destinations = withDirs(c.destinations, c.dir, "")
		c.remember(false)
		return
	}
	to := c.absolute(c.dir, target.Text)
	real := step.Trace.Touch(step.At, effect.Effect{Op: effect.List, Path: to})
	certain := real != "" && !step.Trace.Removed(real) && file.Enterable(to) && len(c.bindings) <= 1 && c.only("Path LiteralPath") && c.input == nil
	c.destinations = withDirs(c.destinations, to)
	if !certain {
		c.destinations = withDirs(c.destinations, c.dir)
	}
	c.remember(certain)
}

// newLocation returns the one path that the cmdlet changes to.
func (c *call) newLocation() word.Word {
	if c.cmdlet.Name == "Pop-Location" {
		return c.stored(pushedName).text()
	}
	v, _, given := c.givenPaths()
	targets := c.targets()
	// Without a path, version 7 goes home and version 5.1 stays.
	if !given || len(targets) != 1 || v.some || v.text().Is("-") || v.text().Is("+") || v.text().Is("") {
		return word.Unknown(word.Any)
	}
	return targets[0]
}

// remember keeps the location that Pop-Location returns to. Only the last one is kept.
func (c *call) remember(certain bool) {
	switch {
	case c.cmdlet.Name == "Push-Location" && certain && len(c.dirs) == 1 && c.dir != "":
		c.set(pushedName, scalar(word.Of(c.dir)))
	case c.cmdlet.Name != "Set-Location" && c.dir == c.dirs[len(c.dirs)-1]:
		c.set(pushedName, anyObject())
	}
}
