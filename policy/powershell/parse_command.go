package powershell

import "strings"

// command reads a command's name, arguments and redirections, and the blanks that follow.
func (p *parser) command() *node {
	n := &node{kind: commandNode, start: p.pos, children: make([]*node, 0, 4)}
	switch {
	case p.at("&") || p.at(".") && strings.IndexByte(" \t'\"$({", p.peek(1)) >= 0:
		n.text = p.rest()[:1]
		p.pos++
		p.skipBlanks()
		n.children = append(n.children, p.valueArgument())
	case isNameByte(p.peek(0)) || p.at(`./\~%?`) || p.peek(0) >= 0x80:
		n.children = append(n.children, p.commandName())
	default:
		p.unexpected()
	}
	n.end = p.pos
	for p.skipBlanks(); !p.at("\x00\r\n;|)}&"); p.skipBlanks() {
		switch {
		case p.atRedirection():
			n.redirects = append(n.redirects, p.redirection())
		case p.atParameter():
			n.children = append(n.children, p.parameter())
		default:
			n.children = append(n.children, p.arguments())
		}
		n.end = lastEnd(n)
	}
	return n
}

// lastEnd returns where the last argument or redirection of a command ends.
func lastEnd(command *node) int {
	end := command.children[len(command.children)-1].end
	if n := len(command.redirects); n > 0 {
		return max(end, command.redirects[n-1].end)
	}
	return end
}

// commandName reads the first word of a command, in which PowerShell expands no variable.
func (p *parser) commandName() *node {
	if p.at("%?") && !endsWord(p.peek(1)) || p.at(".") && isDigit(p.peek(1)) {
		p.unexpected()
	}
	name := p.bareWord()
	mayBeNumber := isDigit(p.source[name.start]) && strings.ContainsAny(strings.TrimSuffix(p.source[name.start:name.end], ".exe"), ".#'\"`")
	if name.kind != stringNode || mayBeNumber {
		p.fail("a variable or number as the name of a command")
	}
	return name
}

func (p *parser) atRedirection() bool { return p.at(">") || p.at("123456*") && p.peek(1) == '>' }

func (p *parser) redirection() *node {
	start := p.pos
	p.pos += strings.IndexByte(p.rest(), '>') + 1
	if p.pos > start+1 && (p.accept("&1") || p.accept("&2")) {
		p.expectWordEnd()
		return p.finish(redirectNode, start, p.source[start:p.pos])
	}
	p.accept(">")
	operator := p.source[start:p.pos]
	p.skipBlanks()
	return p.finish(redirectNode, start, operator, p.valueArgument())
}

// atParameter reports whether -Name or -- comes next. With a quote in it, such a word is a string.
func (p *parser) atParameter() bool {
	if !p.at("-") {
		return false
	}
	if p.peek(1) == '-' {
		return endsWord(p.peek(2))
	}
	length := 1
	for isParameterByte(p.peek(length)) {
		length++
	}
	startsName := isLetter(p.peek(1)) || p.peek(1) == '_' || p.peek(1) == '?' || p.peek(1) >= 0x80
	return startsName && p.peek(length) != '\'' && p.peek(length) != '"'
}

func isParameterByte(c byte) bool {
	return c > ' ' && c < 0x7f && !endsWord(c) && strings.IndexByte(".[:'\"$`<>", c) < 0
}

// parameter reads -Name or -Name:value. A dot ends the name and starts another argument.
func (p *parser) parameter() *node {
	start := p.pos
	name := p.take(isParameterByte)
	if p.accept(":") {
		if p.at("-") {
			p.unexpected()
		}
		value := p.arguments()
		return &node{kind: parameterNode, start: start, end: value.end, text: name, children: []*node{value}}
	}
	if !p.at(".") {
		p.expectWordEnd()
	}
	return p.finish(parameterNode, start, name)
}

// arguments reads one argument, or several that commas make an array of.
func (p *parser) arguments() *node {
	first := p.argument()
	if !p.at(",") {
		return first
	}
	elements := []*node{first}
	for p.accept(",") {
		p.skipLines()
		elements = append(elements, p.valueArgument())
	}
	return spanning(arrayNode, "", elements...)
}

// valueArgument is argument where neither a parameter nor a redirection may stand.
func (p *parser) valueArgument() *node {
	if p.at("-") || p.atRedirection() {
		p.unexpected()
	}
	return p.argument()
}

// argument reads a word or a value among a command's arguments.
func (p *parser) argument() *node {
	start := p.pos
	switch {
	case p.at("({'\"") || p.at("$") && p.peek(1) == '(' || p.at("@") && strings.IndexByte("({'\"", p.peek(1)) >= 0:
	case p.atVariable():
		if name := p.variable().text; strings.Contains("?^$", name) {
			p.expectWordEnd()
		}
		isWhole := endsWord(p.peek(0)) || p.at(".[:=")
		p.pos = start
		if !isWhole {
			return p.bareWord()
		}
	case p.accept("@"):
		name := p.take(isNameByte)
		if name != "" && endsWord(p.peek(0)) {
			return p.finish(splatNode, start, name)
		} else if name == "" || !p.at("/-") {
			p.unexpected()
		}
		p.pos = start
		return p.bareWord()
	default:
		return p.bareWord()
	}
	// Whatever follows without a blank is another argument, but these may also continue the value.
	value := p.postfix(p.primary())
	if p.at("?:.=`") || p.at("({") && value.kind != blockNode && value.kind != groupNode || p.peek(0) >= 0x80 {
		p.unexpected()
	}
	return value
}

func (p *parser) expectWordEnd() {
	if !endsWord(p.peek(0)) {
		p.unexpected()
	}
}
