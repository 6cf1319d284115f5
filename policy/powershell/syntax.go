package powershell

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// kind says what a node is, and so what its text and children mean.
type kind uint8

const (
	stringNode     kind = iota // text is the value
	numberNode                 // a number in an expression; one among arguments is a bare string
	variableNode               // text is the name, with its scope or drive
	splatNode                  // @name among arguments
	expandableNode             // a string whose children are its pieces
	arrayNode                  // children joined by commas
	groupNode                  // statements; text is "(", "$(" or "@(", or empty for the body of a keyword
	blockNode                  // the statements of a script block
	hashNode                   // keys and values in turn
	typeNode                   // text is the name
	castNode                   // a type and its operand
	memberNode                 // text is the name; the child is the receiver
	methodNode                 // text is the name; the children are the receiver and the arguments
	indexNode                  // the receiver and the index
	operatorNode               // text lists the operators, in lower case; the children are the operands
	assignmentNode             // text is the operator; the children are the target and the statement
	commandNode                // text is "&", "." or empty; the children are the name and the arguments
	parameterNode              // text is as written, up to a colon; a child is the value after the colon
	redirectNode               // text is the operator; a child is the file
	outputNode                 // an expression with redirections
	pipelineNode               // two stages or more
	chainNode                  // pipelines joined by && and ||
	keywordNode                // text is the keyword; the children are its conditions and bodies
)

// node is a piece of a syntax tree.
type node struct {
	kind       kind
	bare       bool // a string without quotes
	static     bool // a member after ::
	start, end int  // byte offsets
	text       string
	children   []*node
	redirects  []*node
}

// syntaxError is text that is no PowerShell, or that the parser leaves out.
type syntaxError struct {
	what string
	at   int
}

func (e *syntaxError) Error() string { return fmt.Sprintf("%s at character %d", e.what, e.at+1) }

const maxDepth = 200

// parser reads a subset of PowerShell on which versions 5.1 and 7 agree. It
// panics with a *syntaxError on anything else.
type parser struct {
	source     string
	pos, depth int
}

// parse returns the statements of a script. With an error it returns those before the fault.
func parse(source string) (statements []*node, err error) {
	defer recoverSyntaxError(&err)
	p := parser{source: source}
	if strings.Contains(source, "\x00") || !utf8.ValidString(source) {
		p.fail("a character that is no text")
	}
	p.accept("\ufeff")
	p.statements(&statements, 0)
	return statements, nil
}

// recoverSyntaxError, when deferred, turns a parser's panic into an error.
func recoverSyntaxError(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *syntaxError:
		*err = fault
	default:
		panic(fault)
	}
}

func (p *parser) fail(what string) {
	panic(&syntaxError{what, utf8.RuneCountInString(p.source[:p.pos])})
}

// unexpected fails on the next character.
func (p *parser) unexpected() {
	if p.rest() == "" {
		p.fail("an early end")
	}
	next, _ := utf8.DecodeRuneInString(p.rest())
	p.fail(fmt.Sprintf("%q", next))
}

// descend counts one level of nesting. The caller defers ascend.
func (p *parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.fail("nesting deeper than 200 levels")
	}
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) rest() string { return p.source[p.pos:] }

// peek returns the byte so far ahead, or 0 past the end.
func (p *parser) peek(ahead int) byte {
	if p.pos+ahead >= len(p.source) {
		return 0
	}
	return p.source[p.pos+ahead]
}

// at reports whether the next byte is one of a set.
func (p *parser) at(set string) bool { return strings.IndexByte(set, p.peek(0)) >= 0 }

func (p *parser) accept(text string) bool {
	found := strings.HasPrefix(p.rest(), text)
	if found {
		p.pos += len(text)
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected()
	}
}

// take moves past the bytes that pass a test, and returns them.
func (p *parser) take(test func(byte) bool) string {
	start := p.pos
	for p.pos < len(p.source) && test(p.source[p.pos]) {
		p.pos++
	}
	return p.source[start:p.pos]
}

// finish makes a node that ends here.
func (p *parser) finish(k kind, start int, text string, children ...*node) *node {
	return &node{kind: k, start: start, end: p.pos, text: text, children: children}
}

// spanning makes a node that covers its children.
func spanning(k kind, text string, children ...*node) *node {
	return &node{kind: k, start: children[0].start, end: children[len(children)-1].end, text: text, children: children}
}

// skipBlanks moves past blanks, comments and continued lines.
func (p *parser) skipBlanks() {
	for {
		switch {
		case p.at(" \t"):
			p.pos++
		case !p.at("`#<"):
			return
		case p.accept("`\r\n"), p.accept("`\n"):
		case p.at("#"):
			comment := p.take(func(c byte) bool { return c != '\n' && c != '\r' })
			if hasPrefixFold(comment, "#requires") {
				p.fail("#requires")
			}
		case p.accept("<#"):
			length := strings.Index(p.rest(), "#>")
			if length < 0 {
				p.fail("a comment without an end")
			}
			p.pos += length + len("#>")
		default:
			return
		}
	}
}

// skipLines is skipBlanks where a line may end too.
func (p *parser) skipLines() { p.skipAlso("\r\n") }

// skipAlso is skipBlanks that also moves past the bytes of a set.
func (p *parser) skipAlso(set string) {
	for p.skipBlanks(); p.at(set); p.skipBlanks() {
		p.pos++
	}
}

func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// endsWord reports whether a byte ends a bare word.
func endsWord(c byte) bool { return strings.IndexByte("\x00 \t\r\n&(),;{|}", c) >= 0 }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
