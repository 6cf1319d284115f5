package powershell

import (
	"slices"

	"gatepost/policy/catalog"
	"gatepost/policy/word"
)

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
