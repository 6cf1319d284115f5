package settings

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

const maxDepth = 32

// node is a JSON value with its place in the text. Offsets are in bytes.
type node struct {
	kind  hujson.Kind
	text  string  // a string unquoted, or another literal as written
	items []*node // members or elements
	name  string  // of an object's member
	line  int     // of from
	from  int     // where the member's name starts; otherwise start
	start int
	end   int
	comma int // of the comma that follows, or 0
}

// syntaxError says why a text is not JSON, without quoting it.
type syntaxError struct {
	offset int
	cause  string
}

func (e *syntaxError) Error() string { return e.cause }

func parseNode(text string) (*node, *syntaxError) {
	data := make([]byte, 0, len(text)+1)
	data = append(append(data, text...), '\n') // ends a last-line comment
	for i, c := range data {
		if c == '\r' && data[i+1] != '\n' {
			data[i] = '\n' // a lone CR ends a comment too
		}
	}
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		at := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
		return nil, &syntaxError{at, "the text is not UTF-8; save it as UTF-8"}
	}
	if at, deep := tooDeep(data); deep {
		return nil, &syntaxError{at, fmt.Sprintf("values are nested deeper than the limit of %d", maxDepth)}
	}
	value, err := hujson.Parse(data)
	if err != nil {
		return nil, explain(data, err)
	}
	b := builder{data: data, line: 1}
	return b.build(&value, value.StartOffset), nil
}

// tooDeep protects the recursive parser from a file of nothing but brackets.
func tooDeep(data []byte) (offset int, deep bool) {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '{', '[':
			depth++
			if depth > maxDepth {
				return i, true
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case '/':
			end := "\n"
			if data[i+1] == '*' {
				end, i = "*/", i+2
			}
			n := bytes.Index(data[i:], []byte(end))
			if n < 0 {
				return 0, false
			}
			i += n + len(end) - 1
		}
	}
	return 0, false
}

// explain recovers the position from hujson's message, and drops the part of
// it that quotes the file.
func explain(data []byte, err error) *syntaxError {
	var line, column, offset int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	for ; line > 1; line-- {
		offset += bytes.IndexByte(data[offset:], '\n') + 1
	}
	offset = min(offset+max(column-1, 0), len(data)-1)
	_, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	switch {
	case strings.HasPrefix(cause, "invalid literal") && data[offset] == '"':
		cause = `this text has a line break or a bad escape (write \\ for a backslash)`
	case strings.HasPrefix(cause, "invalid literal"):
		cause = "this is not a JSON value (text needs straight double quotes)"
	case strings.HasSuffix(cause, "unexpected EOF") && len(bytes.TrimSpace(data)) == 0:
		return &syntaxError{0, "the file is empty; write {} or remove it"}
	case strings.HasSuffix(cause, "unexpected EOF"):
		cause = "the text ends too early"
	}
	return &syntaxError{offset, cause}
}

type builder struct {
	data         []byte
	line, offset int
}

func (b *builder) build(v *hujson.Value, from int) *node {
	b.line += bytes.Count(b.data[b.offset:from], []byte{'\n'})
	b.offset = from
	n := &node{kind: v.Value.Kind(), line: b.line, from: from, start: v.StartOffset, end: v.EndOffset}
	if after := n.end + len(v.AfterExtra); after < len(b.data) && b.data[after] == ',' {
		n.comma = after
	}
	switch value := v.Value.(type) {
	case hujson.Literal:
		n.text = unquote(value)
	case *hujson.Array:
		n.items = make([]*node, len(value.Elements))
		for i := range value.Elements {
			n.items[i] = b.build(&value.Elements[i], value.Elements[i].StartOffset)
		}
	case *hujson.Object:
		n.items = make([]*node, len(value.Members))
		for i := range value.Members {
			member := &value.Members[i]
			n.items[i] = b.build(&member.Value, member.Name.StartOffset)
			n.items[i].name = unquote(member.Name.Value.(hujson.Literal))
		}
	}
	return n
}

func unquote(literal hujson.Literal) string {
	if literal.Kind() == '"' && bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	return literal.String()
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid bytes become U+FFFD
	return string(quoted)
}

// member returns the last member with that name, or nil. n may be nil.
func (n *node) member(name string) *node {
	if n != nil && n.kind == '{' {
		for _, item := range slices.Backward(n.items) {
			if item.name == name {
				return item
			}
		}
	}
	return nil
}

// position turns an offset into a line and a UTF-16 column, both from 1.
func position(text string, offset int) (line, column int) {
	before := text[:offset]
	line = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column = 1
	for _, r := range before[strings.LastIndexAny(before, "\r\n")+1:] {
		column += utf16.RuneLen(r)
	}
	return line, column
}
