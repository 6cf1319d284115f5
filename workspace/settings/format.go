package settings

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// layout says how to write a node. The zero layout is a single line.
type layout struct{ newline, margin, indent string }

// format writes n without comments. A list's flat items, such as rules, take one line each.
func (n *node) format(l layout) string {
	var b strings.Builder
	n.write(&b, l)
	return b.String()
}

func (n *node) write(b *strings.Builder, l layout) {
	switch n.kind {
	case '"':
		b.WriteString(quote(n.text))
	case '{', '[':
		b.WriteByte(byte(n.kind))
		inner := layout{l.newline, l.margin + l.indent, l.indent}
		for i, item := range n.items {
			if i > 0 {
				b.WriteByte(',')
			}
			b.WriteString(inner.newline + inner.margin)
			if i > 0 && l.newline == "" {
				b.WriteByte(' ')
			}
			item.writeIn(b, n.kind, inner)
		}
		if len(n.items) > 0 {
			b.WriteString(l.newline + l.margin)
		}
		b.WriteByte(byte(n.kind) + 2) // the closing bracket of either kind
	default:
		b.WriteString(n.text)
	}
}

// writeIn writes n as a member or an element, according to its parent's kind.
func (n *node) writeIn(b *strings.Builder, parent jsontext.Kind, l layout) {
	if parent == '{' {
		b.WriteString(quote(n.name) + ": ")
	} else if !n.holdsObject() {
		l = layout{}
	}
	n.write(b, l)
}

func (n *node) holdsObject() bool {
	return slices.ContainsFunc(n.items, func(item *node) bool { return item.kind == '{' || item.holdsObject() })
}
