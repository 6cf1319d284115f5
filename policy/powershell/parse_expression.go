package powershell

import (
	"strings"

	"gatepost/policy/catalog"
)

const (
	// comparisons may each start with c or i, which says whether letter case counts.
	comparisons   = "eq ne lt le gt ge like notlike match notmatch contains notcontains in notin replace split"
	wordOperators = "and or xor band bor bxor shl shr f join is isnot as"
)

// atExpression reports whether a statement that starts here is an expression, and no command.
func (p *parser) atExpression() bool {
	if !isDigit(p.peek(0)) {
		return p.at("$(@'\"[{-+!,")
	}
	start := p.pos
	isNumber := p.number()
	p.pos = start
	return isNumber
}

// number moves past digits with a fraction and a unit, and reports whether the word ends there.
func (p *parser) number() bool {
	p.take(isDigit)
	if p.at(".") && isDigit(p.peek(1)) {
		p.pos++
		p.take(isDigit)
	}
	unit := strings.ToLower(p.take(isLetter))
	ends := endsWord(p.peek(0)) || p.at("+-*/%]=") || strings.HasPrefix(p.rest(), "..")
	return ends && (unit == "" || catalog.Listed("kb mb gb tb", unit))
}

// expression reads operands and operators, and the blanks that follow. It keeps no order of
// precedence. commas says whether a comma makes an array.
func (p *parser) expression(commas bool) *node {
	first := p.array(commas)
	operands, operators := []*node{first}, []string(nil)
	for operator := p.binaryOperator(); operator != ""; operator = p.binaryOperator() {
		p.skipLines()
		operands, operators = append(operands, p.array(commas)), append(operators, operator)
	}
	if operators == nil {
		return first
	}
	return spanning(operatorNode, strings.Join(operators, " "), operands...)
}

func (p *parser) binaryOperator() string {
	start := p.pos
	switch {
	case p.accept(".."), p.accept("??"):
	case p.at("?:") && p.peek(1) == ' ' && p.source[p.pos-1] == ' ':
		p.pos++
	case p.at("-") && isLetter(p.peek(1)):
		name := p.wordOperator()
		caseless := name
		if name[0] == 'c' || name[0] == 'i' {
			caseless = name[1:]
		}
		if !catalog.Listed(wordOperators, name) && !catalog.Listed(comparisons, name) && !catalog.Listed(comparisons, caseless) {
			p.fail("the operator -" + name)
		}
	case p.at("+-*/%") && p.peek(1) != '=' && p.peek(1) != '>':
		p.pos++
	}
	return strings.ToLower(p.source[start:p.pos])
}

// wordOperator reads -name, and returns the name in lower case.
func (p *parser) wordOperator() string {
	p.pos++
	return strings.ToLower(p.take(isLetter))
}

func (p *parser) array(commas bool) *node {
	first := p.unary()
	p.skipBlanks()
	if !commas || !p.at(",") {
		return first
	}
	elements := []*node{first}
	for p.accept(",") {
		p.skipLines()
		elements = append(elements, p.unary())
		p.skipBlanks()
	}
	return spanning(arrayNode, "", elements...)
}

func (p *parser) unary() *node {
	p.descend()
	defer p.ascend()
	start := p.pos
	switch {
	case p.accept("++"), p.accept("--"):
		return p.finish(assignmentNode, start, "++", p.unary())
	case p.at("-") && isLetter(p.peek(1)):
		if name := p.wordOperator(); !catalog.Listed("not bnot join split", name) {
			p.fail("the operator -" + name)
		}
	case p.at("-+!,"):
		p.pos++
	case p.at("["):
		return p.cast()
	default:
		operand := p.postfix(p.primary())
		if p.accept("++") || p.accept("--") {
			return p.finish(assignmentNode, start, "++", operand)
		}
		return operand
	}
	operator := strings.ToLower(p.source[start:p.pos])
	p.skipBlanks()
	return p.finish(operatorNode, start, operator, p.unary())
}

// cast reads a type, with the operand that it converts or the static member that follows it.
func (p *parser) cast() *node {
	name := p.typeName()
	if p.at(":") {
		return p.postfix(name)
	}
	p.skipBlanks()
	if p.at("$(@'\"[{") || isDigit(p.peek(0)) {
		return spanning(castNode, "", name, p.unary())
	}
	return name
}

func (p *parser) typeName() *node {
	p.descend()
	defer p.ascend()
	start := p.pos
	p.expect("[")
	p.take(func(c byte) bool { return isNameByte(c) || c == '.' || c == ',' })
	for p.at("[") {
		p.typeName()
	}
	p.expect("]")
	return p.finish(typeNode, start, p.source[start+1:p.pos-1])
}

func (p *parser) primary() *node {
	start := p.pos
	switch rest := p.rest(); {
	case p.at("("):
		return p.parenthesised()
	case p.at("{"):
		return p.enclosed(blockNode, "{", "}")
	case strings.HasPrefix(rest, "$("), strings.HasPrefix(rest, "@("):
		return p.enclosed(groupNode, rest[:2], ")")
	case p.accept("@{"):
		return p.hash(start)
	case p.at("@"):
		return p.hereString()
	case p.at(`'"`):
		var b stringBuilder
		p.quoted(&b)
		return b.node(start, p.pos)
	case isDigit(p.peek(0)):
		if !p.number() {
			p.unexpected()
		}
		return p.finish(numberNode, start, p.source[start:p.pos])
	}
	return p.variable()
}

// postfix reads the members and indexes that follow a value.
func (p *parser) postfix(value *node) *node {
	for count := 0; value.kind != numberNode; count++ {
		start := value.start
		switch {
		case count > maxDepth:
			p.fail("more than 200 members in a row")
		case p.accept("["):
			p.skipLines()
			index := p.expression(true)
			p.expect("]")
			value = p.finish(indexNode, start, "", value, index)
		case p.accept("::"):
			value = p.member(value)
			value.static = true
		case p.at(".") && p.peek(1) != '.':
			p.pos++
			value = p.member(value)
		default:
			return value
		}
	}
	return value
}

// member reads the name of a property, or of a method with its arguments.
func (p *parser) member(receiver *node) *node {
	name := p.name()
	if !p.accept("(") {
		return p.finish(memberNode, receiver.start, name.text, receiver)
	}
	children := []*node{receiver}
	for p.skipLines(); !p.accept(")"); p.skipLines() {
		if len(children) > 1 {
			p.expect(",")
			p.skipLines()
		}
		children = append(children, p.expression(false))
	}
	return p.finish(methodNode, receiver.start, name.text, children...)
}

// name reads a plain name, or a string in which nothing is expanded.
func (p *parser) name() *node {
	start := p.pos
	if isLetter(p.peek(0)) || p.at("_") {
		text := p.take(isNameByte)
		return p.finish(stringNode, start, text)
	}
	if !p.at(`'"`) {
		p.unexpected()
	}
	name := p.primary()
	if name.kind != stringNode {
		p.fail("a name that is not known")
	}
	return name
}

// hash reads the entries of a hash table, after its opening brace.
func (p *parser) hash(start int) *node {
	var children []*node
	for p.skipAlso("\r\n;"); !p.accept("}"); p.skipAlso("\r\n;") {
		key := p.name()
		p.skipBlanks()
		p.expect("=")
		p.skipLines()
		children = append(children, key, p.statement())
		p.skipBlanks()
		if !p.at("\r\n;}") {
			p.unexpected()
		}
	}
	return p.finish(hashNode, start, "", children...)
}
