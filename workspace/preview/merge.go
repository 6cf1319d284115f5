package preview

import (
	"slices"
	"strings"
)

// lineEdit replaces the lines [from, to) of a text.
type lineEdit struct {
	from, to int
	text     string
}

func lineEdits(base []string, other string) []lineEdit {
	lines := splitLines(other)
	var edits []lineEdit
	for _, s := range changes(base, lines) {
		edits = append(edits, lineEdit{s.a, s.aEnd, strings.Join(lines[s.b:s.bEnd], "")})
	}
	return edits
}

// clashes reports whether two different edits touch the same lines, or insert at the same place.
func (e lineEdit) clashes(other lineEdit) bool {
	return e.from < other.to && other.from < e.to || e.from == other.from && e.to == other.to
}

// Merge returns base with the changes of both ours and theirs, byte for byte.
// It is false if they clash, or if a text is binary or larger than MaxFile.
func Merge(base, ours, theirs string) (string, bool) {
	for _, text := range [...]string{base, ours, theirs} {
		if len(text) > MaxFile || binary(text) {
			return "", false
		}
	}
	lines := splitLines(base)
	edits := append(lineEdits(lines, ours), lineEdits(lines, theirs)...)
	slices.SortStableFunc(edits, func(a, b lineEdit) int {
		if a.from != b.from {
			return a.from - b.from
		}
		return a.to - b.to
	})
	edits = slices.Compact(edits)
	var merged strings.Builder
	next := 0
	add := func(text string) bool {
		// Text after a last line that has no end would run into it.
		runsOn := text != "" && merged.Len() > 0 && !strings.HasSuffix(merged.String(), "\n")
		merged.WriteString(text)
		return !runsOn
	}
	for i, edit := range edits {
		if edit.from < next || i > 0 && edit.clashes(edits[i-1]) {
			return "", false
		}
		if !add(strings.Join(lines[next:edit.from], "")) || !add(edit.text) {
			return "", false
		}
		next = edit.to
	}
	ok := add(strings.Join(lines[next:], ""))
	return merged.String(), ok
}

// WithoutHunk returns after with one of the Hunks of Text(before, after) taken
// back. It is false if there is no such hunk, or if line ends change too.
func WithoutHunk(before, after string, hunk int) (string, bool) {
	old, now := splitLines(before), splitLines(after)
	spans := changes(old, now)
	if hunk < 0 || hunk >= len(spans) || len(spans) != len(Text("", before, after).Hunks) {
		return "", false
	}
	s := spans[hunk]
	return strings.Join(slices.Concat(now[:s.b], old[s.a:s.aEnd], now[s.bEnd:]), ""), true
}
