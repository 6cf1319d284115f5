package preview

import (
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// span pairs the lines [a, aEnd) of the old text with [b, bEnd) of the new.
type span struct{ a, aEnd, b, bEnd int }

// changes returns the spans that differ, in order.
//
// lcs finds a shortest edit only up to about 100 changed lines, and lumps the
// rest together. So the texts are first cut at the lines that each has once.
func changes(a, b []string) []span {
	d := differ{a: a, b: b, budget: 32*(len(a)+len(b)) + 1<<16}
	d.divide(span{0, len(a), 0, len(b)})
	return d.spans
}

type differ struct {
	a, b   []string
	spans  []span
	budget int // lines that may still be examined
}

// small is a size, in lines of both texts, that lcs always solves exactly.
const small = 64

func (s span) size() int { return s.aEnd - s.a + s.bEnd - s.b }

func (d *differ) divide(s span) {
	for s.a < s.aEnd && s.b < s.bEnd && d.a[s.a] == d.b[s.b] {
		s.a, s.b = s.a+1, s.b+1
	}
	for s.a < s.aEnd && s.b < s.bEnd && d.a[s.aEnd-1] == d.b[s.bEnd-1] {
		s.aEnd, s.bEnd = s.aEnd-1, s.bEnd-1
	}
	d.budget -= s.size()
	if s.a == s.aEnd || s.b == s.bEnd || s.size() == 2 || d.budget < 0 {
		d.add(s)
		return
	}
	if s.size() > small {
		if anchors := d.anchors(s); len(anchors) > 0 {
			for _, at := range anchors {
				d.divide(span{s.a, at.a, s.b, at.b})
				s.a, s.b = at.a+1, at.b+1
			}
			d.divide(s)
			return
		}
	}
	for _, diff := range lcs.DiffLines(d.a[s.a:s.aEnd], d.b[s.b:s.bEnd]) {
		if part := (span{s.a + diff.Start, s.a + diff.End, s.b + diff.ReplStart, s.b + diff.ReplEnd}); part.size() > small && part != s {
			d.divide(part)
		} else {
			d.add(part)
		}
	}
}

func (d *differ) add(s span) {
	if last := len(d.spans) - 1; last >= 0 && d.spans[last].aEnd == s.a {
		d.spans[last].aEnd, d.spans[last].bEnd = s.aEnd, s.bEnd
	} else if s.size() > 0 {
		d.spans = append(d.spans, s)
	}
}

// anchor is a line that occurs once in each text.
type anchor struct{ a, b int }

// anchors returns the longest series of anchors that keep their order.
func (d *differ) anchors(s span) []anchor {
	const none, several = -1, -2
	first := make(map[string]int, s.aEnd-s.a)
	partner := make([]int, s.aEnd-s.a)
	for i, line := range d.a[s.a:s.aEnd] {
		if k, seen := first[line]; seen {
			partner[i], partner[k] = several, several
		} else {
			first[line], partner[i] = i, none
		}
	}
	for j := s.b; j < s.bEnd; j++ {
		if k, ok := first[d.b[j]]; ok && partner[k] == none {
			partner[k] = j
		} else if ok {
			partner[k] = several
		}
	}
	// Patience sorting: ends[n] is the best last line for a series of n+1.
	ends, previous := make([]int, 0, len(partner)), make([]int, len(partner))
	for i, j := range partner {
		if j < 0 {
			continue
		}
		n := len(ends)
		if n > 0 && partner[ends[n-1]] > j {
			n = sort.Search(n, func(k int) bool { return partner[ends[k]] > j })
			ends[n] = i
		} else {
			ends = append(ends, i)
		}
		if n > 0 {
			previous[i] = ends[n-1]
		}
	}
	series := make([]anchor, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if n < len(ends)-1 {
			ends[n] = previous[ends[n+1]]
		}
		series[n] = anchor{s.a + ends[n], partner[ends[n]]}
	}
	return series
}
