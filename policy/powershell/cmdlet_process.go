package powershell

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// stop follows Stop-Process.
func (c *call) stop() {
	ids, _ := c.get("Id")
	names, byName := c.get("Name")
	if !byName {
		if c.input != nil {
			ids = ids.then(anyText())
		}
		c.runTwin(append(words("kill"), ids.words...), nil)
		return
	}
	for _, name := range names.words {
		if hasWildcard(name.Text) {
			name = name.AsUnknown()
		}
		c.runTwin(append(words("pkill", "-i", "-x"), name), nil)
	}
}

// start follows Start-Process, which joins its arguments with blanks and quotes none.
func (c *call) start() {
	step := c.computes()
	step.Part().Quiet, step.Part().General = true, true
	for _, name := range [...]string{"RedirectStandardOutput", "RedirectStandardError"} {
		if v, given := c.get(name); given {
			step.Touch(c.path(v.text(), c.dir), effect.Effect{Op: effect.Write, Truncates: true})
		}
	}
	place := step.Inside(step.At)
	if v, given := c.get("WorkingDirectory"); given {
		place.Dir = step.Touch(c.path(v.text(), c.dir), effect.Effect{Op: effect.List})
	}
	list, _ := c.get("ArgumentList")
	var line strings.Builder
	for i := range list.words {
		line.WriteString(" " + list.element(i).text().Text)
	}
	if list.some {
		line.WriteString(word.Hole)
	}
	var arguments []nativeArgument
	for _, w := range splitArguments(line.String()) {
		arguments = append(arguments, nativeArgument{Word: w})
	}
	name := systemPath(c.text("FilePath"))
	switch {
	case name.Text == "":
		name = word.Unknown(word.Any)
	case c.has("Verb"): // RunAs is the only one in use
		name, arguments = word.Of("sudo"), append([]nativeArgument{{Word: name}}, arguments...)
	case c.shadowed(c.dir, name.Text) || c.shadowed(place.Dir, name.Text) || c.has("WorkingDirectory") && strings.Contains(name.Text, "/"):
		step.Opaque("may start a file of that name in this folder")
	}
	c.runner.Trace.Background = c.runner.Trace.Background || !c.surely("Wait")
	c.runProgram(place, name, arguments)
}

// web follows Invoke-WebRequest and Invoke-RestMethod.
func (c *call) web() {
	argv := c.twin()
	if c.input != nil {
		argv = append(argv, word.Of("--data-raw"), c.input.lines("\n"))
	}
	for _, file := range [...]struct{ parameter, flag string }{{"InFile", "-T"}, {"OutFile", "-o"}} {
		v, _ := c.get(file.parameter)
		for _, path := range c.paths(v, c.dir, wildcards) {
			if c.isDir(path) {
				path = path.AsUnknown() // the server then names the file
			}
			argv = append(argv, word.Of(file.flag), path)
		}
	}
	c.runTwin(argv, nil)
}

// evaluateText follows Invoke-Expression.
func (c *call) evaluateText() value {
	step := c.computes()
	step.Part().Quiet, step.Part().General = true, true
	v, _ := c.get("Command")
	text := v.then(c.piped()).text()
	if !text.Known() {
		step.Note(effect.ShellExpansion, effect.BlindAll, "The commands to run are not known until then.")
		return anyObject()
	}
	place, own, out := c.place, c.own, nothing()
	c.place, c.own = step.Inside(step.At), false
	c.place.Dir = place.Dir
	c.maybe(func() { out = c.line(text.Text) })
	c.place, c.own = place, own
	return out
}
