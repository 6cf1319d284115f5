package display

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestVisible(t *testing.T) {
	for _, c := range []struct{ in, line, lines string }{
		{"git status", "git status", "git status"},
		{"échos 日本 ❤️", "échos 日本 ❤️", "échos 日本 ❤️"},
		{"ls\n\trm x", "ls↵⇥rm x", "ls\n\trm x"},
		{"rm x\rls", "rm x<U+000D>ls", "rm x<U+000D>ls"},
		{"\x1b[8m\u009b", "<U+001B>[8m<U+009B>", "<U+001B>[8m<U+009B>"},
		{"a\u202eb\u200b\u00a0\u3164", "a<U+202E>b<U+200B><U+00A0><U+3164>", "a<U+202E>b<U+200B><U+00A0><U+3164>"},
		{"\xff", "<0xFF>", "<0xFF>"},
		{"[ok](Command:run) f[0](x)", "[ok] (Command:run) f[0](x)", "[ok](Command:run) f[0](x)"},
	} {
		if got := Visible(c.in); got != c.line {
			t.Errorf("Visible(%q) = %q, want %q", c.in, got, c.line)
		}
		if got := VisibleLines(c.in); got != c.lines {
			t.Errorf("VisibleLines(%q) = %q, want %q", c.in, got, c.lines)
		}
	}
}

func TestVisibleLeavesOnlyPrintableText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got := Visible(rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return !unicode.IsPrint(r) }) || Visible(got) != got {
			t.Fatalf("got %q", got)
		}
	})
}

func TestLongTextSaysThatItIsCut(t *testing.T) {
	long := "ls" + strings.Repeat(" ", 200) + "; rm -rf é"
	got := NewText(long)
	if !got.Cut || got.Full != long || !strings.HasSuffix(got.Summary, "(cut short: 92 more characters)") {
		t.Errorf("got %+v", got)
	}
	if exact := NewText(strings.Repeat("é", summaryLength)); exact.Cut || exact.Summary != exact.Full {
		t.Errorf("got %+v", exact)
	}
}
