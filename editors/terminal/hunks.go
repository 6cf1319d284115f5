package terminal

import (
	"fmt"
	"slices"
	"strings"

	"gatepost/rpc/wire"
)

// contextLines is how many unchanged lines are shown on each side of a hunk.
const contextLines = 3

// hunkLabel names a hunk in a list.
func hunkLabel(d *wire.Diff, hunk wire.Hunk) string {
	return fmt.Sprintf("%s:%d  +%d −%d", d.Path, hunk.Line+1, len(hunk.Added), hunk.Removed)
}

// hunkRows draws one hunk of a diff. Its context stops short of the hunks beside it.
func hunkRows(d *wire.Diff, index, width int) []string {
	before := slices.Collect(strings.Lines(d.Before))
	hunk := d.Hunks[index]
	first, end := max(0, hunk.Line-contextLines), hunk.Line+hunk.Removed
	last := end + contextLines
	if index > 0 {
		first = max(first, d.Hunks[index-1].Line+d.Hunks[index-1].Removed)
	}
	if index+1 < len(d.Hunks) {
		last = min(last, d.Hunks[index+1].Line)
	}
	between := func(from, to int) []string { return before[min(from, len(before)):min(to, len(before))] }

	rows := paragraph(bold, " ", hunkLabel(d, hunk), width)
	add := func(look style, sign string, lines []string) {
		for _, line := range lines {
			rows = append(rows, paragraph(look, " ", sign+line, width)...)
		}
	}
	add(plain, " ", between(first, hunk.Line))
	add(red, "-", between(hunk.Line, end))
	add(green, "+", hunk.Added)
	add(plain, " ", between(end, last))
	return rows
}

// withHunks returns a diff's text after only those of its hunks whose indexes are given, in order.
func withHunks(d *wire.Diff, indexes []int) string {
	if len(indexes) == len(d.Hunks) {
		return d.After
	}
	before := slices.Collect(strings.Lines(d.Before))
	var text strings.Builder
	taken := 0
	for _, index := range indexes {
		hunk := d.Hunks[index]
		text.WriteString(strings.Join(before[taken:hunk.Line], ""))
		for _, line := range hunk.Added {
			text.WriteString(line + "\n")
		}
		taken = hunk.Line + hunk.Removed
	}
	return text.String() + strings.Join(before[taken:], "")
}
