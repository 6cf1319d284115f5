package powershell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// PowerShell takes these for the plain quotes and dash. The parser refuses them where that would matter.
const (
	curlySingleQuotes = "‘’‚‛"
	curlyDoubleQuotes = "“”„"
	longDashes        = "–—―"
)

// stringBuilder collects the pieces of a string.
type stringBuilder struct {
	pieces []*node
	text   strings.Builder // what follows the pieces
}

func (b *stringBuilder) add(piece *node) {
	b.pieces = append(b.pieces, &node{kind: stringNode, text: b.text.String()}, piece)
	b.text.Reset()
}

func (b *stringBuilder) node(start, end int) *node {
	if b.pieces == nil {
		return &node{kind: stringNode, start: start, end: end, text: b.text.String()}
	}
	return &node{kind: expandableNode, start: start, end: end, children: append(b.pieces, &node{kind: stringNode, text: b.text.String()})}
}

// bareWord reads a word that starts without a quote. It may hold quoted text and variables.
func (p *parser) bareWord() *node {
	start := p.pos
	plain := p.take(func(c byte) bool { return isNameByte(c) || c == '.' || c == '/' || c == '-' || c == '\\' })
	if plain != "" && endsWord(p.peek(0)) {
		return &node{kind: stringNode, bare: true, start: start, end: p.pos, text: plain}
	}
	// PowerShell makes a word of its own of a first bracket or dot, and stops parsing at --%.
	if plain == "" && (endsWord(p.peek(0)) || p.at("#]")) || plain == "." && p.at(`$'"`) || plain == "--" && p.at("%") {
		p.unexpected()
	}
	var b stringBuilder
	b.text.WriteString(plain)
	for !endsWord(p.peek(0)) {
		next, _ := utf8.DecodeRuneInString(p.rest())
		switch {
		case p.at(`'"`):
			p.quoted(&b)
		case p.at("<>"), unicode.IsSpace(next), unicode.IsControl(next), strings.ContainsRune(curlySingleQuotes+curlyDoubleQuotes+longDashes, next):
			p.unexpected()
		case p.at("`") && (p.peek(1) <= ' ' || p.peek(1) >= 0x80) && (p.pos == start || p.peek(1) != ' '):
			p.unexpected()
		default:
			p.expanding(&b)
		}
	}
	n := b.node(start, p.pos)
	n.bare = true
	return n
}

// quoted reads text in single or double quotes.
func (p *parser) quoted(b *stringBuilder) {
	quote, curly := p.rest()[:1], curlySingleQuotes
	if quote == `"` {
		curly = curlyDoubleQuotes
	}
	p.pos++
	for {
		next, _ := utf8.DecodeRuneInString(p.rest())
		switch {
		case p.rest() == "" || next >= 0x80 && strings.ContainsRune(curly, next):
			p.unexpected()
		case p.accept(quote):
			if !p.accept(quote) {
				return
			}
			b.text.WriteString(quote)
		case quote == `"`:
			p.expanding(b)
		default:
			p.copyRune(b)
		}
	}
}

func (p *parser) copyRune(b *stringBuilder) {
	_, size := utf8.DecodeRuneInString(p.rest())
	b.text.WriteString(p.rest()[:size])
	p.pos += size
}

// expanding reads one character, escape, variable or subexpression of a string that is expanded.
func (p *parser) expanding(b *stringBuilder) {
	switch {
	case p.accept("`"):
		// Only version 7 knows `e and `u{…}.
		if p.at("\x000e") || strings.HasPrefix(p.rest(), "u{") {
			p.unexpected()
		}
		if i := strings.IndexByte("abfnrtv", p.peek(0)); i >= 0 {
			b.text.WriteByte("\a\b\f\n\r\t\v"[i])
			p.pos++
		} else {
			p.copyRune(b)
		}
	case strings.HasPrefix(p.rest(), "$("):
		b.add(p.subexpressionInString())
	case p.atVariable():
		b.add(p.variable())
	default:
		p.copyRune(b)
	}
}

// subexpressionInString reads $(…) in a string. PowerShell finds its end by counting
// parentheses, even quoted ones, and removes the escapes of quotes before it parses it.
func (p *parser) subexpressionInString() *node {
	n := p.enclosed(groupNode, "$(", ")")
	inner, open := p.source[n.start+2:n.end-1], 0
	for i := 0; i < len(inner) && open >= 0; i++ {
		switch inner[i] {
		case '(':
			open++
		case ')':
			open--
		}
	}
	if open != 0 || strings.Contains(inner, `""`) || strings.Contains(inner, "`\"") || strings.ContainsAny(inner, curlyDoubleQuotes) {
		p.fail("a subexpression whose end is unclear")
	}
	return n
}

// hereString reads @'…'@ or @"…"@.
func (p *parser) hereString() *node {
	start := p.pos
	p.pos++
	if !p.at(`'"`) {
		p.unexpected()
	}
	quote := p.rest()[:1]
	p.pos++
	p.take(func(c byte) bool { return c == ' ' || c == '\t' })
	p.accept("\r")
	length := strings.Index(p.rest(), "\n"+quote+"@")
	if !p.at("\n") || length < 0 {
		p.fail("a here-string that is not on lines of its own")
	}
	lines := p.rest()[:length]
	for _, other := range `'"` + curlySingleQuotes + curlyDoubleQuotes {
		if strings.Contains(lines, "\r"+string(other)+"@") || other >= 0x80 && strings.Contains(lines, "\n"+string(other)+"@") {
			p.fail("a here-string whose end is unclear")
		}
	}
	var b stringBuilder
	body := parser{source: p.source[:p.pos+len(strings.TrimSuffix(lines, "\r"))], pos: p.pos + 1, depth: p.depth}
	for body.pos < len(body.source) {
		if quote == `"` {
			body.expanding(&b)
		} else {
			body.copyRune(&b)
		}
	}
	p.pos += length + len("\n'@")
	return b.node(start, p.pos)
}

func (p *parser) atVariable() bool {
	if !p.at("$") {
		return false
	}
	next, _ := utf8.DecodeRuneInString(p.rest()[1:])
	return unicode.IsLetter(next) || unicode.IsDigit(next) || strings.ContainsRune("_{?^$:", next)
}

// variable reads $name, $scope:name or ${name}.
func (p *parser) variable() *node {
	start := p.pos
	p.expect("$")
	if p.accept("{") {
		name := p.take(func(c byte) bool { return c != '}' && c != '{' && c != '`' })
		p.expect("}")
		return p.finish(variableNode, start, name)
	}
	if p.at("?^$") {
		p.pos++
		return p.finish(variableNode, start, p.source[start+1:p.pos])
	}
	if p.take(isNameByte) == "" {
		p.unexpected()
	}
	if p.at(":") && isNameByte(p.peek(1)) {
		p.pos++
		p.take(isNameByte)
	}
	// These would be part of the name.
	next, _ := utf8.DecodeRuneInString(p.rest())
	if next == '?' || next == ':' && p.peek(1) != ':' || unicode.IsLetter(next) || unicode.IsDigit(next) {
		p.unexpected()
	}
	return p.finish(variableNode, start, p.source[start+1:p.pos])
}
