package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxComparisons bounds the search for the places of one file's hunks.
const maxComparisons = 20_000_000

// Apply returns the file's new text, given its old text. Lines that the patch
// leaves alone keep their bytes, and added lines end as the file's first does.
func (f File) Apply(before string) (string, error) {
	switch {
	case f.Op == Delete:
		return "", nil
	case f.Binary:
		return "", errors.New("the patch is binary")
	case f.Op == Create:
		before = ""
	}
	t := target{lines: slices.Collect(strings.Lines(before))}
	places, err := t.place(f)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	out.Grow(len(before))
	open := false // the last line written has no end
	write := func(text string) {
		if open {
			out.WriteString(t.ending())
		}
		out.WriteString(text)
		open = !strings.HasSuffix(text, "\n")
	}
	next := 0
	for _, p := range places {
		for ; next < p.at; next++ {
			write(t.lines[next])
		}
		for _, l := range p.lines {
			switch {
			case l.kind == ' ':
				write(t.lines[next])
				next++
			case l.kind == '-':
				next++
			case l.noNewline:
				write(l.text)
			case t.ending() == "\r\n":
				write(strings.TrimSuffix(l.text, "\r") + "\r\n")
			default:
				write(l.text + "\n")
			}
		}
	}
	for _, text := range t.lines[next:] {
		write(text)
	}
	if f.envelope && open && len(places) > 0 {
		write("")
	}
	return out.String(), nil
}

// target is the text that hunks are looked for in.
type target struct {
	lines       []string // with their ends
	comparisons int
}

// placed is a hunk with the index of its first old line.
type placed struct {
	at    int
	lines []line
}

func (t *target) ending() string {
	if len(t.lines) > 0 && strings.HasSuffix(t.lines[0], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// place finds where each hunk applies, and returns them in the order of the file.
func (t *target) place(f File) ([]placed, error) {
	var places []placed
	from, shift := 0, 0
	for i, h := range f.hunks {
		p := placed{lines: h.lines}
		if f.envelope {
			p, from = t.placeInEnvelope(h, from)
		} else {
			old := oldLines(h.lines)
			p.at = t.nearest(old, from, h.start+shift)
			from, shift = p.at+len(old), p.at-h.start
		}
		if t.comparisons > maxComparisons {
			return nil, errors.New("the patch takes too long to match with the file")
		}
		if p.at < 0 {
			return nil, fmt.Errorf("hunk %d does not match the file", i+1)
		}
		places = append(places, p)
	}
	slices.SortStableFunc(places, func(a, b placed) int { return cmp.Compare(a.at, b.at) })
	return places, nil
}

func oldLines(lines []line) []string {
	var old []string
	for _, l := range lines {
		if l.kind != '+' {
			old = append(old, l.text)
		}
	}
	return old
}

// nearest finds old at or after from, as close to want as it can, or gives -1.
func (t *target) nearest(old []string, from, want int) int {
	last := len(t.lines) - len(old)
	want = max(min(want, last), from)
	for distance := 0; (want+distance <= last || want-distance >= from) && t.comparisons <= maxComparisons; distance++ {
		for _, at := range [...]int{want + distance, want - distance} {
			if at >= from && at <= last && t.matches(old, at, withoutEnding) {
				return at
			}
		}
	}
	return -1
}

// placeInEnvelope finds a hunk of an envelope at or after from. next is where the search for the following one starts.
func (t *target) placeInEnvelope(h hunk, from int) (p placed, next int) {
	if h.anchor != "" {
		from = t.seek([]string{h.anchor}, from, false) + 1
		if from == 0 {
			return placed{at: -1}, 0
		}
	}
	old := oldLines(h.lines)
	if len(old) == 0 {
		return placed{len(t.lines), h.lines}, from
	}
	p = placed{t.seek(old, from, h.atEnd), h.lines}
	if last := h.lines[len(h.lines)-1]; p.at < 0 && last.kind != '+' && last.text == "" {
		// A blank last line may stand for the end of the line before it.
		old = old[:len(old)-1]
		p = placed{t.seek(old, from, h.atEnd), h.lines[:len(h.lines)-1]}
	}
	return p, p.at + len(old)
}

// seek finds the first place for old, comparing ever more loosely as apply_patch does.
func (t *target) seek(old []string, from int, atEnd bool) int {
	last := len(t.lines) - len(old)
	if atEnd {
		from = max(from, last)
	}
	for _, form := range [...]func(string) string{withoutEnding, withoutTrailing, strings.TrimSpace, plainPunctuation} {
		for at := from; at <= last && t.comparisons <= maxComparisons; at++ {
			if t.matches(old, at, form) {
				return at
			}
		}
	}
	return -1
}

func (t *target) matches(old []string, at int, form func(string) string) bool {
	for i, text := range old {
		t.comparisons += 1 + (len(text)+len(t.lines[at+i]))/64
		if form(t.lines[at+i]) != form(text) {
			return false
		}
	}
	return true
}

func withoutEnding(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

func withoutTrailing(text string) string { return strings.TrimRight(text, " \t\r\n") }

func plainPunctuation(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '\u2010' && r <= '\u2015' || r == '\u2212':
			return '-'
		case r >= '\u2018' && r <= '\u201b':
			return '\''
		case r >= '\u201c' && r <= '\u201f':
			return '"'
		case r >= '\u2002' && r <= '\u200a' || r == '\u00a0' || r == '\u202f' || r == '\u205f' || r == '\u3000':
			return ' '
		}
		return r
	}, strings.TrimSpace(text))
}
