package powershell

import (
	"strings"

	"gatepost/policy/catalog"
)

// otherKeywords start the statements that the parser leaves out.
const otherKeywords = "begin process end clean dynamicparam trap class enum using data define from var workflow configuration " +
	"parallel sequence inlinescript else elseif catch finally until"

// statements reads up to a closing byte, which is 0 for the end of the text.
func (p *parser) statements(list *[]*node, closer byte) {
	for p.skipAlso("\r\n;"); p.peek(0) != closer; p.skipAlso("\r\n;") {
		statement := p.statement()
		*list = append(*list, statement)
		p.skipBlanks()
		if !endsInBody(statement) && !p.at("\r\n;") && p.peek(0) != closer {
			p.unexpected()
		}
	}
}

// endsInBody reports whether another statement may follow without a separator.
func endsInBody(statement *node) bool {
	return statement.kind == keywordNode && catalog.Listed("if for foreach while switch try function param", statement.text)
}

// enclosed reads statements between an opener and a closer.
func (p *parser) enclosed(k kind, opener, closer string) *node {
	n := &node{kind: k, start: p.pos, text: opener}
	p.expect(opener)
	p.statements(&n.children, closer[0])
	p.expect(closer)
	n.end = p.pos
	return n
}

// keyword returns, in lower case, the next word if it has only letters.
func (p *parser) keyword() string {
	length := 0
	for isLetter(p.peek(length)) {
		length++
	}
	if !endsWord(p.peek(length)) {
		return ""
	}
	return strings.ToLower(p.rest()[:length])
}

// continuesWith moves past a keyword, which may be on a later line, if it comes next.
func (p *parser) continuesWith(keyword string) bool {
	before := p.pos
	p.skipLines()
	if p.keyword() != keyword {
		p.pos = before
		return false
	}
	p.pos += len(keyword)
	return true
}

func (p *parser) statement() *node {
	p.descend()
	defer p.ascend()
	start, keyword := p.pos, p.keyword()
	if catalog.Listed(otherKeywords, keyword) {
		p.fail("`" + keyword + "`")
	}
	p.pos += len(keyword)
	var children []*node
	switch keyword {
	case "if":
		children = p.ifClauses()
	case "while":
		children = []*node{p.parenthesised(), p.body()}
	case "do":
		children = []*node{p.body()}
		if !p.continuesWith("while") && !p.continuesWith("until") {
			p.unexpected()
		}
		children = append(children, p.parenthesised())
	case "for":
		children = p.forClauses()
	case "foreach":
		children = p.foreachClauses()
	case "switch":
		children = p.switchClauses()
	case "try":
		children = p.tryClauses()
	case "function", "filter":
		keyword, children = "function", p.functionClauses()
	case "param":
		children = []*node{p.parenthesised()}
	case "return", "exit", "throw", "break", "continue":
		p.skipBlanks()
		if !p.at("\x00\r\n;)}") && keyword != "break" && keyword != "continue" {
			children = []*node{p.chain()}
		}
	default:
		p.pos = start
		return p.chain()
	}
	return p.finish(keywordNode, start, keyword, children...)
}

// body reads the statements in braces that belong to a keyword.
func (p *parser) body() *node {
	p.skipLines()
	body := p.enclosed(groupNode, "{", "}")
	body.text = ""
	return body
}

// parenthesised reads a pipeline or an assignment in parentheses.
func (p *parser) parenthesised() *node {
	p.skipLines()
	start := p.pos
	p.expect("(")
	p.skipLines()
	inner := p.chain()
	p.skipLines()
	p.expect(")")
	return p.finish(groupNode, start, "(", inner)
}

func (p *parser) ifClauses() []*node {
	clauses := []*node{p.parenthesised(), p.body()}
	for p.continuesWith("elseif") {
		clauses = append(clauses, p.parenthesised(), p.body())
	}
	if p.continuesWith("else") {
		clauses = append(clauses, p.body())
	}
	return clauses
}

// forClauses returns the start, the test, the step and the body of a for loop.
func (p *parser) forClauses() (clauses []*node) {
	p.skipLines()
	p.expect("(")
	for _, closer := range [...]string{";", ";", ")"} {
		p.skipBlanks()
		clause := p.finish(groupNode, p.pos, "")
		if !p.at(closer) {
			clause = p.chain()
		}
		clauses = append(clauses, clause)
		p.skipBlanks()
		p.expect(closer)
	}
	return append(clauses, p.body())
}

// foreachClauses returns the variable, the collection and the body of a foreach loop.
func (p *parser) foreachClauses() []*node {
	p.skipLines()
	p.expect("(")
	p.skipLines()
	name := p.variable()
	if !p.continuesWith("in") {
		p.unexpected()
	}
	p.skipLines()
	collection := p.chain()
	p.skipLines()
	p.expect(")")
	return []*node{name, collection, p.body()}
}

// switchClauses returns the value of a switch, and then each label and its body.
func (p *parser) switchClauses() []*node {
	for p.skipBlanks(); p.at("-"); p.skipBlanks() {
		if option := p.wordOperator(); !catalog.Listed("regex wildcard exact casesensitive", option) {
			p.fail("`switch -" + option + "`")
		}
	}
	clauses := []*node{p.parenthesised()}
	p.skipLines()
	p.expect("{")
	for p.skipAlso("\r\n;"); !p.accept("}"); p.skipAlso("\r\n;") {
		clauses = append(clauses, p.valueArgument(), p.body())
	}
	return clauses
}

// tryClauses returns the bodies of try, each catch, and finally. The last is empty if there is none.
func (p *parser) tryClauses() []*node {
	clauses := []*node{p.body()}
	for p.continuesWith("catch") {
		p.skipLines()
		if p.at("[") {
			p.typeName()
		}
		clauses = append(clauses, p.body())
	}
	if p.continuesWith("finally") {
		return append(clauses, p.body())
	}
	return append(clauses, p.finish(groupNode, p.pos, ""))
}

// functionClauses returns the parameters, if any, and the body of a function.
func (p *parser) functionClauses() []*node {
	p.skipBlanks()
	p.take(func(c byte) bool { return isNameByte(c) || c == '-' })
	p.skipBlanks()
	if p.accept("()") || !p.at("(") {
		return []*node{p.body()}
	}
	return []*node{p.parenthesised(), p.body()}
}

// chain reads pipelines joined by && and ||, or an assignment.
func (p *parser) chain() *node {
	p.descend()
	defer p.ascend()
	first := p.pipeline()
	links := []*node{first}
	for p.accept("&&") || p.accept("||") {
		p.skipLines()
		links = append(links, p.pipeline())
	}
	if len(links) == 1 {
		return first
	}
	return spanning(chainNode, "", links...)
}

// pipeline reads stages joined by |, or an assignment, and the blanks that follow.
func (p *parser) pipeline() *node {
	var first *node
	if p.atExpression() {
		first = p.expression(true)
		if operator := p.assignmentOperator(); operator != "" {
			p.skipLines()
			return spanning(assignmentNode, operator, first, p.statement())
		}
		first = p.redirected(first)
	} else {
		first = p.command()
	}
	stages := []*node{first}
	for p.peek(0) == '|' && p.peek(1) != '|' {
		p.pos++
		p.skipLines()
		if p.atExpression() {
			p.unexpected()
		}
		stages = append(stages, p.command())
	}
	if len(stages) == 1 {
		return first
	}
	return spanning(pipelineNode, "", stages...)
}

func (p *parser) assignmentOperator() string {
	for _, operator := range [...]string{"=", "+=", "-=", "*=", "/=", "%="} {
		if p.accept(operator) {
			return operator
		}
	}
	return ""
}

// redirected reads the redirections, if any, that follow an expression.
func (p *parser) redirected(expression *node) *node {
	if !p.atRedirection() {
		return expression
	}
	output := spanning(outputNode, "", expression)
	for p.atRedirection() {
		output.redirects = append(output.redirects, p.redirection())
		output.end = p.pos
		p.skipBlanks()
	}
	return output
}
