package settings

import (
	"slices"
	"strings"
)

// document is a parsed text. Its methods return the text with one change,
// leaving every other byte as it was.
type document struct {
	text string
	root *node
}

// layout returns the style for a value that starts on the line of offset.
func (d document) layout(offset int) layout {
	l := layout{newline: "\n", margin: d.margin(offset), indent: "  "}
	if i := strings.IndexAny(d.text, "\r\n"); i >= 0 && d.text[i] == '\r' {
		l.newline = "\r"
		if strings.HasPrefix(d.text[i:], "\r\n") {
			l.newline = "\r\n"
		}
	}
	if len(d.root.items) > 0 && d.margin(d.root.items[0].from) != "" {
		l.indent = d.margin(d.root.items[0].from)
	}
	return l
}

func (d document) lineStart(offset int) int { return strings.LastIndexAny(d.text[:offset], "\r\n") + 1 }

func (d document) margin(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d document) replace(n, value *node) string {
	return d.text[:n.start] + value.format(d.layout(n.from)) + d.text[n.end:]
}

// insert adds members or elements at the end of parent, in its neighbours' style.
func (d document) insert(parent *node, items ...*node) string {
	outer := d.layout(parent.from)
	l := layout{outer.newline, outer.margin + outer.indent, outer.indent}
	closing := parent.end - 1
	// The new items go after any comments, and before the closing bracket's line.
	after, at := parent.start+1, len(strings.TrimRight(d.text[:closing], " \t\r\n"))
	oneLine := !strings.ContainsAny(d.text[at:closing], "\r\n")
	var comma, suffix string
	if len(parent.items) > 0 {
		last := parent.items[len(parent.items)-1]
		after, comma = last.end, ","
		if last.comma != 0 {
			comma, suffix = "", ","
		}
		if d.lineStart(last.from) > parent.start {
			l.margin = d.margin(last.from)
		}
		if oneLine && d.lineStart(last.from) <= parent.start {
			l = layout{}
		}
	} else if oneLine {
		suffix = outer.newline + outer.margin
	}
	var b strings.Builder
	b.WriteString(d.text[:after] + comma + d.text[after:at])
	for i, item := range items {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(l.newline + l.margin)
		if l.newline == "" {
			b.WriteByte(' ')
		}
		item.writeIn(&b, parent.kind, l)
	}
	return b.String() + suffix + d.text[at:]
}

// remove takes n out of parent, with its line if it has one to itself.
// Comments around it stay.
func (d document) remove(parent, n *node) string {
	before, after := d.text[:n.from], d.text[n.end:]
	blank := func(from, to int) bool { return strings.Trim(d.text[from:to], " \t\r\n,") == "" }
	if len(parent.items) == 1 && blank(parent.start+1, n.from) && blank(n.end, parent.end-1) {
		return d.text[:parent.start+1] + d.text[parent.end-1:]
	}
	if last := len(parent.items) - 1; last > 0 && n == parent.items[last] && blank(parent.items[last-1].end, n.from) && blank(n.end, parent.end-1) {
		return d.text[:parent.items[last-1].end] + after
	}
	i := slices.Index(parent.items, n)
	if n.comma != 0 {
		after = d.text[n.end:n.comma] + strings.TrimLeft(d.text[n.comma+1:], " \t")
	} else if i > 0 {
		comma := parent.items[i-1].comma
		before = d.text[:comma] + d.text[comma+1:n.from]
	}
	left, right := strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t")
	endsLine := strings.HasPrefix(right, "\n") || strings.HasPrefix(right, "\r")
	switch startsLine := strings.HasSuffix(left, "\n") || strings.HasSuffix(left, "\r"); {
	case startsLine && endsLine:
		return left + strings.TrimPrefix(strings.TrimPrefix(right, "\r"), "\n")
	case endsLine, !startsLine && n.comma == 0:
		return left + after
	}
	return before + after
}
