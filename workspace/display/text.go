package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// summaryLength is how many characters of a text its summary keeps.
const summaryLength = 120

// Text is a text of any length in both of the forms that a client needs.
type Text struct {
	// Summary is one short line. When Cut is set, it ends by saying so.
	Summary string `json:"summary"`
	Full    string `json:"full"`
	Cut     bool   `json:"cut"`
}

// NewText prepares untrusted text for display.
func NewText(s string) Text {
	return Text{Summary: Summary(s), Full: VisibleLines(s), Cut: utf8.RuneCountInString(s) > summaryLength}
}

// Summary is [Visible] for the start of s, and says how much it leaves out.
func Summary(s string) string {
	count := 0
	for i := range s {
		count++
		if count > summaryLength {
			return fmt.Sprintf("%s… (cut short: %d more characters)", Visible(s[:i]), utf8.RuneCountInString(s[i:]))
		}
	}
	return Visible(s)
}

// Visible returns s as one line of valid UTF-8 in which nothing can act or
// hide. A newline becomes ↵ and a tab ⇥; any other control, bidirectional or
// invisible character is spelled out, as in <U+001B>; and a space parts the
// halves of a Markdown link, which notifications would otherwise follow.
// Applying it again changes nothing.
func Visible(s string) string { return partLinks(escape(s, false)) }

// VisibleLines is [Visible] for text that is shown in a buffer or a terminal:
// it keeps newlines, tabs and Markdown.
func VisibleLines(s string) string { return escape(s, true) }

func escape(s string, lines bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f || lines && (c == '\n' || c == '\t') {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		var shown string
		switch {
		case r == '\n':
			shown = "↵"
		case r == '\t':
			shown = "⇥"
		case r == utf8.RuneError && size == 1:
			shown = fmt.Sprintf("<0x%02X>", s[i])
		case invisible(r):
			shown = fmt.Sprintf("<U+%04X>", r)
		}
		if shown != "" {
			out.WriteString(s[copied:i])
			out.WriteString(shown)
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

// invisible reports a character that draws nothing, or passes for a space.
func invisible(r rune) bool {
	const emojiStyle, blankBraille = 0xFE0F, 0x2800
	return !unicode.IsPrint(r) || r == blankBraille ||
		r != emojiStyle && unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// partLinks turns each "](scheme:" into "] (scheme:".
func partLinks(s string) string {
	if !strings.Contains(s, "](") {
		return s
	}
	pieces := strings.Split(s, "](")
	var out strings.Builder
	out.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		out.WriteByte(']')
		if strings.HasPrefix(strings.TrimLeftFunc(piece, unicode.IsLetter), ":") {
			out.WriteByte(' ')
		}
		out.WriteByte('(')
		out.WriteString(piece)
	}
	return out.String()
}
