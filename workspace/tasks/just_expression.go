package tasks

import (
	"strconv"
	"strings"
)

type exprKind int

const (
	exprText     exprKind = iota
	exprName              // a variable
	exprCommand           // in backticks
	exprTemplate          // a format string
	exprCall              // a function, an operator, "if", or a list, which has no name
)

type expr struct {
	kind exprKind
	text string
	args []expr
}

// justParser consumes rest. After an error nothing is left.
type justParser struct {
	*search
	rest   string
	nested int // brackets open, inside which a newline is a blank
}

// syntaxError marks the task as unreadable, and ends the parse.
func (p *justParser) syntaxError() {
	p.fail()
	p.rest = ""
}

func (p *justParser) skip() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t")
		switch {
		case strings.HasPrefix(p.rest, "\\\n"):
			p.rest = p.rest[2:]
		case p.nested > 0 && (strings.HasPrefix(p.rest, "\n") || strings.HasPrefix(p.rest, "#")):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		default:
			return
		}
	}
}

func (p *justParser) skipLines() {
	p.nested++
	p.skip()
	p.nested--
}

func (p *justParser) take(token string) (ok bool) {
	p.skip()
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *justParser) expect(token string) {
	if !p.take(token) {
		p.syntaxError()
	}
}

func (p *justParser) at(chars string) bool {
	p.skip()
	return p.rest != "" && strings.IndexByte(chars, p.rest[0]) >= 0
}

func (p *justParser) atLineEnd() bool { return p.at("\n#") || p.rest == "" }
func (p *justParser) atString() bool  { return p.at(`"'`) }

func (p *justParser) endLine() {
	if !p.atLineEnd() {
		p.syntaxError()
	}
	_, p.rest, _ = strings.Cut(p.rest, "\n")
}

func (p *justParser) name() (name string) {
	p.skip()
	n := nameLength(p.rest, "_-")
	name, p.rest = p.rest[:n], p.rest[n:]
	return name
}

// path reads a recipe's name with the modules before it.
func (p *justParser) path() string {
	names := []string{p.name()}
	for p.take("::") {
		names = append(names, p.name())
	}
	return strings.Join(names, "::")
}

// text reads a string or a backtick, starting at its delimiter.
func (p *justParser) text() string {
	delimiter := p.rest[:1]
	if triple := strings.Repeat(delimiter, 3); strings.HasPrefix(p.rest, triple) {
		delimiter = triple
	}
	body := p.rest[len(delimiter):]
	for i := 0; i < len(body); i++ {
		if delimiter[0] == '"' && body[i] == '\\' {
			i++
		} else if strings.HasPrefix(body[i:], delimiter) {
			body, p.rest = body[:i], body[i+len(delimiter):]
			if len(delimiter) == 3 {
				body = unindent(body)
			}
			if delimiter[0] == '"' {
				return unescape(body)
			}
			return body
		}
	}
	p.syntaxError()
	return unknown
}

func unescape(text string) string {
	text, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, "\\\n", "", "\n", `\n`, `"`, `\"`).Replace(text) + `"`)
	if err != nil {
		return unknown
	}
	return text
}

func unindent(text string) string {
	lines, common := strings.Split(strings.TrimPrefix(text, "\n"), "\n"), len(text)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			common = min(common, len(line)-len(rest))
		}
	}
	return strings.Join(mapWords(lines, func(line string) string { return line[min(common, len(line)):] }), "\n")
}

// list reads expressions up to end. Separators are optional, which also covers
// a dependency's arguments and an attribute's key=value.
func (p *justParser) list(end string) (items []expr) {
	p.nested++
	for !p.take(end) {
		if p.rest == "" {
			p.syntaxError()
			break
		}
		items = append(items, p.expression())
		_ = p.take(",") || p.take("=")
	}
	p.nested--
	return items
}

func (p *justParser) expression() expr {
	return p.binary([][]string{{"||"}, {"&&"}, {"==", "!=", "=~", "!~"}, {"+", "/"}})
}

// binary reads the operators of levels, which go from the loosest to the tightest.
func (p *justParser) binary(levels [][]string) expr {
	if len(levels) == 0 {
		return p.value()
	}
	left := p.binary(levels[1:])
	for _, op := range levels[0] {
		if p.take(op) && p.enter(0) {
			defer p.leave()
			return expr{exprCall, op, []expr{left, p.binary(levels)}}
		}
	}
	return left
}

func (p *justParser) value() expr {
	if !p.enter(0) {
		p.syntaxError()
		return expr{text: unknown}
	}
	defer p.leave()
	switch {
	case p.atString():
		return expr{text: p.text()}
	case p.at("`"):
		return expr{kind: exprCommand, text: p.text()}
	case p.take("("):
		return expr{exprCall, "", p.list(")")}
	case p.take("["):
		return expr{exprCall, "", p.list("]")}
	case p.take("/"):
		return expr{exprCall, "/", []expr{{}, p.value()}}
	}
	name := p.name()
	quoted := strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'")
	switch {
	case name == "":
		p.syntaxError()
	case name == "f" && quoted:
		return expr{kind: exprTemplate, text: p.text()}
	case name == "x" && quoted: // the shell's variables are expanded
		if text := p.text(); !strings.ContainsAny(text, "$~") {
			return expr{text: text}
		}
		return expr{text: unknown}
	case name == "if":
		return p.conditional()
	case strings.HasPrefix(p.rest, "("):
		p.expect("(")
		return expr{exprCall, name, p.list(")")}
	}
	return expr{kind: exprName, text: name}
}

func (p *justParser) conditional() expr {
	block := func() expr {
		if !p.take("{") {
			return p.value() // else if
		}
		return expr{exprCall, "", p.list("}")}
	}
	start := p.rest
	test := p.expression()
	source := expr{text: start[:len(start)-len(p.rest)]}
	then, otherwise := block(), expr{}
	if p.take("else") {
		otherwise = block()
	}
	return expr{exprCall, "if", []expr{test, then, otherwise, source}}
}
