// Package preview shows what a call would change, and changes nothing. Its texts
// are neither redacted nor escaped.
package preview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gatepost/workspace/display"
)

// The values of Diff.Change.
const (
	Created = "create"
	Edited  = "edit"
	Deleted = "delete"
	Renamed = "rename"
)

// MaxFile is the size, in bytes, of the largest text that is compared.
const MaxFile = 4 << 20

// Diff is the change to one file. Its texts are valid UTF-8 with LF line ends.
type Diff struct {
	Path           string
	OldPath        string // for a rename or a copy
	Change         string
	Before, After  string
	Unified        string // empty when no line changes
	Hunks          []Hunk
	Added, Removed int    // lines
	Note           string // why there is no text, or what else to know
}

// Hunk replaces Removed lines of Before, from the zero-based Line on, with
// Added, whose lines have no ends.
type Hunk struct {
	Line, Removed int
	Added         []string
}

// Text compares two texts for the file at path, without reading it.
func Text(path, before, after string) Diff {
	d := Diff{Path: path, Change: Edited}
	d.compare(before, after)
	return d
}

func (d *Diff) note(sentence string) { d.Note = strings.TrimSpace(d.Note + " " + sentence) }

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func binary(text string) bool { return strings.Contains(text, "\x00") }

// compare fills in the texts and their differences.
func (d *Diff) compare(before, after string) {
	switch {
	case len(before) > MaxFile || len(after) > MaxFile:
		d.note(tooLarge)
		return
	case binary(after):
		d.note("The new content is binary (" + display.Size(int64(len(after))) + ").")
		return
	case before == after && d.Change == Edited && d.Note == "":
		d.note("The text does not change.")
	}
	if was, is := lineEnds(before), lineEnds(after); was != is && was != "" && is != "" {
		d.note("Line ends change from " + was + " to " + is + ".")
	}
	before, after = toLF(before), toLF(after)
	a, b := splitLines(before), splitLines(after)
	spans := changes(a, b)
	d.Before, d.After = valid(before), valid(after)
	d.Hunks = make([]Hunk, len(spans))
	for i, s := range spans {
		added := make([]string, s.bEnd-s.b)
		for k := range added {
			added[k] = valid(strings.TrimSuffix(b[s.b+k], "\n"))
		}
		d.Hunks[i] = Hunk{s.a, s.aEnd - s.a, added}
		d.Added += len(added)
		d.Removed += s.aEnd - s.a
	}
	d.Unified = valid(d.unified(a, b, spans))
}

// valid replaces the bytes that are not UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

func lineEnds(text string) string {
	switch all, crlf := strings.Count(text, "\n"), strings.Count(text, "\r\n"); {
	case all == 0:
		return ""
	case crlf*2 > all:
		return "CRLF"
	}
	return "LF"
}

// splitLines keeps each line's end.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

const contextLines = 3

func (d *Diff) unified(a, b []string, spans []span) string {
	if len(spans) == 0 {
		return ""
	}
	from, to := label(cmp.Or(d.OldPath, d.Path)), label(d.Path)
	if d.Change == Created && d.OldPath == "" {
		from = "/dev/null"
	} else if d.Change == Deleted {
		to = "/dev/null"
	}
	var out strings.Builder
	out.WriteString("--- " + from + "\n+++ " + to + "\n")
	write := func(mark byte, lines []string) {
		for _, line := range lines {
			out.WriteByte(mark)
			out.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for len(spans) > 0 {
		n := 1
		for n < len(spans) && spans[n].a-spans[n-1].aEnd <= 2*contextLines {
			n++
		}
		first, last := spans[0], spans[n-1]
		lead, tail := min(first.a, contextLines), min(len(a)-last.aEnd, contextLines)
		out.WriteString("@@ -" + lineRange(first.a-lead, last.aEnd+tail) + " +" + lineRange(first.b-lead, last.bEnd+tail) + " @@\n")
		next := first.a - lead
		for _, s := range spans[:n] {
			write(' ', a[next:s.a])
			write('-', a[s.a:s.aEnd])
			write('+', b[s.b:s.bEnd])
			next = s.aEnd
		}
		write(' ', a[next:next+tail])
		spans = spans[n:]
	}
	return out.String()
}

// label quotes a path that could otherwise pass for more than a name.
func label(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' }) {
		return strconv.Quote(path)
	}
	return path
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(end)
	}
	return strconv.Itoa(start+1) + "," + strconv.Itoa(end-start)
}
