package powershell

import (
	"runtime"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

// call is one use of a cmdlet, in one of the locations that the shell may be in.
type call struct {
	*shell
	node     *node
	cmdlet   *catalog.Cmdlet
	bindings []binding
	// input is what it is piped, or given as -InputObject; nil if neither.
	input *value
	// words spell the command with the full names of the cmdlet and its parameters.
	words []word.Word
	dir   string
	// destinations are the locations that it may have changed to so far.
	destinations []string
}

// cmdlet follows a cmdlet, which the line calls by a name in lower case.
func (s *shell) cmdlet(n *node, cmdlet *catalog.Cmdlet, alias string, input *value) (out value) {
	first := len(s.runner.Trace.Parts)
	c := call{shell: s, node: n, cmdlet: cmdlet, bindings: bind(cmdlet, n), input: input}
	c.evaluateArguments()
	arguments := s.since(first)
	for i, dir := range s.dirs {
		c.dir = dir
		c.checkObjects()
		at := len(s.runner.Trace.Parts) + 1
		each := c.follow()
		if len(s.runner.Trace.Parts) < at {
			c.computes()
		}
		c.noteUnknown(program.Step{Runner: s.runner, Place: s.at(n, dir), At: at}, alias)
		if i > 0 {
			each = each.then(out).selection()
		}
		out = each
	}
	s.runner.Feed(s.since(arguments.To), arguments, func(_, _ int) bool { return true })
	if c.destinations != nil {
		s.moveTo(c.destinations)
	}
	for _, b := range c.bindings {
		if strings.HasSuffix(b.name, "Variable") {
			s.setVariable(n, strings.TrimPrefix(strings.ToLower(b.value.text().Text), "+"), anyObject())
		}
	}
	return out
}

// noteUnknown notes, on the cmdlet's first part, what the catalog does not know of it.
func (c *call) noteUnknown(step program.Step, alias string) {
	switch unbound := slices.IndexFunc(c.bindings, func(b binding) bool { return b.name == "" }); {
	case c.cmdlet.Does != "":
		step.Does(c.cmdlet.Does, "")
	case c.cmdlet.Unknown:
		step.Opaque("is not in the catalog")
	case unbound >= 0 && c.bindings[unbound].named != nil:
		step.Opaque("is given `" + c.bindings[unbound].named.text + "`, which the catalog does not know")
	case unbound >= 0:
		step.Opaque("is given more arguments than the catalog knows of")
	case runtime.GOOS == "windows" || !catalog.Listed(catalog.PowerShell().UnixPrograms, alias):
		return
	}
	c.mention(&step, value{words: c.words[1:]})
}

// computes adds the part of a cmdlet that touches nothing by itself.
func (c *call) computes() program.Step {
	step := c.runner.Begin(c.at(c.node, c.dir), c.words)
	step.Does(effect.Reads, "")
	step.Part().Named = 1
	return step
}

// twin starts the words of the POSIX command that has the same effects, with the flags for the parameters given.
func (c *call) twin() []word.Word {
	argv := make([]word.Word, 0, 8)
	for text := range strings.FieldsSeq(c.cmdlet.Twin) {
		argv = append(argv, word.Of(text))
	}
	for _, b := range c.bindings {
		flag, ok := c.cmdlet.Flags[b.name]
		if ok && c.cmdlet.Parameter(b.name).Switch {
			argv = append(argv, word.Of(flag))
		} else if ok {
			for _, w := range b.value.words {
				argv = append(argv, word.Of(flag), w)
			}
		}
	}
	return argv
}

// runTwin follows a POSIX command in place of the cmdlet. Rules, reasons and answers know it by both names.
func (c *call) runTwin(argv []word.Word, stdin *word.Word) {
	first, place := len(c.runner.Trace.Parts), c.at(c.node, c.dir)
	place.Stdin = stdin
	c.runner.Run(place, argv)
	part := &c.runner.Trace.Parts[first]
	part.Named = 1
	part.Plain = make([]string, len(c.words))
	for i, w := range c.words {
		part.Plain[i] = w.Text
	}
	if stdin != nil {
		c.feedMarks(c.node, c.since(first), *stdin)
	}
}

// follow adds the cmdlet's effects, and returns what it puts out.
func (c *call) follow() value {
	if c.cmdlet.Unknown {
		return anyObject()
	}
	if name, ok := c.environmentName(); ok {
		return c.onEnvironment(name)
	}
	if c.surely("WhatIf") && catalog.Listed("remove transfer create write stop", c.cmdlet.Handler) {
		return anyObject()
	}
	switch c.cmdlet.Handler {
	case "list":
		return c.list()
	case "item", "resolve":
		return c.lookUp()
	case "join-path":
		return c.ifSure("Path ChildPath AdditionalChildPath", c.joinPath())
	case "split-path":
		return c.splitPath()
	case "location":
		return c.ifSure("", c.location())
	case "for-each":
		return c.forEach()
	case "select":
		return c.selectObjects()
	case "echo":
		return c.ifSure("InputObject", c.piped())
	case "new-object":
		return c.newObject()
	case "date":
		return c.ifSure("Format", c.date())
	case "evaluate":
		return c.evaluateText()
	case "search":
		c.search()
	case "write":
		c.write()
	case "create":
		c.create()
	case "remove":
		c.remove()
	case "transfer":
		c.transfer()
	case "change-location":
		c.changeLocation()
	case "stop":
		c.stop()
	case "start":
		c.start()
	case "web":
		c.web()
	default:
		if c.cmdlet.Twin != "" {
			c.runTwin(append(c.twin(), c.targets()...), nil)
		}
	}
	return c.gives()
}

// gives returns what the catalog says that the cmdlet puts out.
func (c *call) gives() value {
	switch c.cmdlet.Gives {
	case "text":
		return anyText()
	case "nothing":
		return nothing()
	case "input":
		return c.piped().selection()
	case "processes":
		return anyOf(process)
	case "derived":
		return c.derived()
	}
	return anyObject()
}

// derived stands for objects that are made of the input and the arguments.
func (c *call) derived() value {
	values := []value{c.piped()}
	for _, b := range c.bindings {
		if b.argument != nil {
			values = append(values, b.value)
		}
	}
	return derivedFrom(values...)
}
