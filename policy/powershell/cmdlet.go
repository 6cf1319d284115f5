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

// evaluateArguments follows the values, and then the script blocks, which may run for each object of the input.
func (c *call) evaluateArguments() {
	var blocks []*binding
	for i := range c.bindings {
		switch b := &c.bindings[i]; {
		case b.argument == nil:
		case holdsBlock(b.argument):
			blocks = append(blocks, b)
		case b.name == "Headers" && b.argument.kind == hashNode:
			b.value = c.hash(b.argument, c.evaluate) // a login that is sent is not shown
		default:
			b.value = c.use(b.argument)
		}
	}
	if given, ok := c.get("InputObject"); ok {
		if c.input != nil {
			given = given.then(*c.input)
		}
		c.input = &given
	}
	if blocks != nil {
		c.repeat(func() {
			for _, b := range blocks {
				b.value = c.withBlocks(b.argument, c.blockInput(b))
			}
		})
	}
	c.words = append(make([]word.Word, 0, 2*len(c.bindings)+1), word.Of(c.cmdlet.Name))
	for _, b := range c.bindings {
		if b.named != nil && b.name != "" {
			c.words = append(c.words, word.Of("-"+b.name))
		} else if b.named != nil {
			c.words = append(c.words, word.Of(b.named.text))
		}
		c.words = append(c.words, b.value.words...)
	}
}

func holdsBlock(n *node) bool {
	return n.kind == blockNode || (n.kind == arrayNode || n.kind == hashNode) && slices.ContainsFunc(n.children, holdsBlock)
}

// blockInput returns what $_ may be in a script block of an argument.
func (c *call) blockInput(b *binding) value {
	// The first of several blocks runs before any input.
	several := b.name == "Process" && (b.argument.kind == arrayNode || c.count("Process") > 1)
	if c.input == nil || c.has("InputObject") || several || b.name == "Begin" || b.name == "End" {
		return anyObject()
	}
	return *c.input
}

// withBlocks follows an argument that is a script block, or a list or table with some.
func (c *call) withBlocks(n *node, input value) value {
	switch {
	case n.kind == blockNode && c.cmdlet.Handler == "for-each":
		return c.block(n, input)
	case n.kind == blockNode:
		return derivedFrom(c.block(n, input))
	case !holdsBlock(n):
		return c.use(n)
	}
	var values []value
	for _, child := range n.children {
		values = append(values, c.withBlocks(child, input))
	}
	return derivedFrom(values...)
}

// get returns the value of a parameter, and whether it is given.
func (c *call) get(name string) (v value, given bool) {
	v = nothing()
	for i := range c.bindings {
		if b := &c.bindings[i]; b.name == name {
			v, given = v.then(b.value), true
		}
	}
	return v, given
}

func (c *call) count(name string) (n int) {
	for i := range c.bindings {
		if c.bindings[i].name == name {
			n++
		}
	}
	return n
}

// has reports whether a parameter is given. A switch may still be turned off, as in -Recurse:$false.
func (c *call) has(name string) bool { return c.count(name) > 0 }

// surely reports whether a switch is given and on.
func (c *call) surely(name string) bool {
	return slices.ContainsFunc(c.bindings, func(b binding) bool { return b.name == name && (b.argument == nil || b.value.text().Is("True")) })
}

// text returns the value of a parameter as one string, which is empty if it is not given.
func (c *call) text(name string) word.Word {
	v, _ := c.get(name)
	return v.text()
}

// only reports whether every argument goes to one of some parameters.
func (c *call) only(names string) bool {
	return !slices.ContainsFunc(c.bindings, func(b binding) bool { return !catalog.Listed(names, b.name) })
}

// ifSure returns out, unless another parameter than those named could make the cmdlet fail.
func (c *call) ifSure(names string, out value) value {
	if c.only(names) {
		return out
	}
	return derivedFrom(out)
}

// piped returns the input, which is nothing if there is none.
func (c *call) piped() value {
	if c.input == nil {
		return nothing()
	}
	return *c.input
}

// noteUnknown notes, on the cmdlet's first part, what the catalog does not know of it.
func (c *call) noteUnknown(step program.Step, alias string) {
	for _, b := range c.bindings {
		if b.name != "" || c.cmdlet.Unknown {
			continue
		}
		argument := "an argument"
		if b.named != nil {
			argument = "`" + b.named.text + "`"
		}
		step.Opaque("is given " + argument + ", which the catalog does not know")
		break
	}
	isProgram := runtime.GOOS != "windows" && catalog.Listed(catalog.PowerShell().UnixPrograms, alias)
	if c.cmdlet.Does != "" {
		step.Does(c.cmdlet.Does, "")
	} else if c.cmdlet.Unknown {
		step.Opaque("is not in the catalog")
	}
	if isProgram || c.cmdlet.Unknown || slices.ContainsFunc(c.bindings, func(b binding) bool { return b.name == "" }) {
		c.mention(&step, value{words: c.words[1:]})
	}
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
	step := program.Step{Runner: c.runner, Place: c.at(c.node, c.dir), At: len(c.runner.Trace.Parts) + 1}
	step.Stdin = stdin
	c.runner.Run(step.Place, argv)
	part := step.Part()
	part.Named = 1
	part.Plain = make([]string, len(c.words))
	for i, w := range c.words {
		part.Plain[i] = w.Text
	}
	if stdin != nil {
		c.feedMarks(c.node, c.since(step.At-1), *stdin)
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
