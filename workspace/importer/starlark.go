package importer

import (
	"fmt"
	"strings"
	"unicode"
)

// call is a Starlark call whose arguments are strings and lists.
type call struct {
	name       string
	line       int
	positional []any
	keywords   map[string]any
}

func (c call) argument(position int, keyword string) any {
	if position < len(c.positional) {
		return c.positional[position]
	}
	return c.keywords[keyword]
}

// starlark reads the part of Starlark that rule files use: calls, constants,
// strings and lists. Nothing is evaluated.
type starlark struct {
	rest      string
	line      int
	constants map[string]any
	failed    bool
}

// parseCalls returns the calls up to the first thing it cannot read.
func parseCalls(text string) ([]call, error) {
	p := &starlark{rest: text, line: 1, constants: map[string]any{}}
	var calls []call
	for p.skip(); p.rest != ""; p.skip() {
		c := call{line: p.line, name: p.name(), keywords: map[string]any{}}
		switch {
		case c.name != "" && p.take("="):
			p.constants[c.name] = p.value(0)
		case c.name != "" && p.take("("):
			p.items(")", func() {
				before := *p
				if key := p.name(); key != "" && p.take("=") {
					c.keywords[key] = p.value(0)
				} else {
					*p = before
					c.positional = append(c.positional, p.value(0))
				}
			})
			if !p.failed {
				calls = append(calls, c)
			}
		default:
			p.failed = true
		}
		if p.failed {
			return calls, fmt.Errorf("line %d is more than calls with strings and lists, so nothing from there on is read", p.line)
		}
	}
	return calls, nil
}

func (p *starlark) advance(n int) string {
	text := p.rest[:n]
	p.line, p.rest = p.line+strings.Count(text, "\n"), p.rest[n:]
	return text
}

// skip passes spaces and comments.
func (p *starlark) skip() {
	for {
		p.advance(len(p.rest) - len(strings.TrimLeftFunc(p.rest, unicode.IsSpace)))
		if !strings.HasPrefix(p.rest, "#") {
			return
		}
		comment, _, _ := strings.Cut(p.rest, "\n")
		p.advance(len(comment))
	}
}

func (p *starlark) take(token string) bool {
	p.skip()
	found := strings.HasPrefix(p.rest, token)
	if found {
		p.advance(len(token))
	}
	return found
}

func (p *starlark) name() string {
	p.skip()
	return p.advance(len(p.rest) - len(strings.TrimLeftFunc(p.rest, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})))
}

// items reads what commas divide, up to end.
func (p *starlark) items(end string, item func()) {
	for !p.failed && !p.take(end) {
		item()
		if !p.take(",") {
			p.failed = p.failed || !p.take(end)
			return
		}
	}
}

func (p *starlark) value(depth int) any {
	if depth < 4 && p.take("[") {
		list := []any{}
		p.items("]", func() { list = append(list, p.value(depth+1)) })
		return list
	}
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if p.take(quote) {
			return p.text(quote)
		}
	}
	value, ok := p.constants[p.name()]
	p.failed = p.failed || !ok
	return value
}

// text reads a string up to its closing quote.
func (p *starlark) text(quote string) string {
	var b strings.Builder
	for !strings.HasPrefix(p.rest, quote) {
		if len(p.rest) < 2 {
			p.failed = true
			return ""
		}
		c := p.advance(1)
		if c == `\` {
			i := strings.Index(`\"'nt`, p.advance(1))
			p.failed = p.failed || i < 0
			c = string("\\\"'\n\t"[max(i, 0)])
		}
		b.WriteString(c)
	}
	p.advance(len(quote))
	return b.String()
}
