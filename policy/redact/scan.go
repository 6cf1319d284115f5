package redact

import (
	"cmp"
	"slices"
)

const (
	gramSize   = 3
	gramBits   = 15
	bucketBits = 10
	// longText is the size from which a scan uses the sieve.
	longText = 4 << 10
	// A match sees at most lookBehind bytes before its anchor and maxMatch after.
	lookBehind = 128
	maxMatch   = 32 << 10
)

// span is a secret, with the position of the anchor that found it.
type span struct {
	start, end, anchor int
	// certain is set for a known format, which is a secret wherever else it occurs.
	certain bool
}

// scanner finds the secrets in one piece of text.
type scanner struct {
	*Redactor
	text  []byte
	eager bool // hide every value given as a secret, whatever it looks like
	open  bool // more text may follow

	spans []span
	// When open, resume is the first anchor that needs more text to be decided,
	// and hold is the first byte that could then turn out to be secret.
	resume, hold int

	// The rest describes the match in progress.
	anchor       int  // where its anchor is
	floor, limit int  // the part of text that it may see
	starved      bool // whether it tried to read past the end of text
	secret       int  // where its secret would start
}

// at returns text[i], or 0 outside what the match may see.
func (s *scanner) at(i int) byte {
	if i < s.floor || i >= s.limit {
		return 0
	}
	if i >= len(s.text) {
		s.starved = true
		return 0
	}
	return s.text[i]
}

// skip returns the end of the run of class that starts at i.
func (s *scanner) skip(i int, class class) int {
	for is(s.at(i), class) {
		i++
	}
	return i
}

// skipBack returns the start of the run of class that ends at i.
func (s *scanner) skipBack(i int, class class) int {
	for is(s.at(i-1), class) {
		i--
	}
	return i
}

// has reports whether want is at i.
func (s *scanner) has(i int, want string) bool {
	for k := range len(want) {
		if s.at(i+k) != want[k] {
			return false
		}
	}
	return true
}

// hasFold is has in any letter case; want is in lower case.
func (s *scanner) hasFold(i int, want string) bool {
	for k := range len(want) {
		if toLower(s.at(i+k)) != want[k] {
			return false
		}
	}
	return true
}

func (s *scanner) hide(start, end int) { s.spans = append(s.spans, span{start, end, s.anchor, false}) }

func (s *scanner) hideCertain(start, end int) {
	s.spans = append(s.spans, span{start, end, s.anchor, true})
}

// scan tries every anchor that starts at or after from.
func (s *scanner) scan(from int) {
	text := s.text
	s.spans = s.spans[:0]
	s.resume, s.hold = len(text), len(text)
	i := from
	if len(text)-from >= longText {
		i = s.scanWithSieve(from)
	}
	for ; i < len(text); i++ {
		if i+gramSize <= len(text) {
			s.tryBucket(i)
		} else if s.open && text[len(text)-1] != '\n' {
			for k := range s.anchors {
				if a := &s.anchors[k]; mayStartWith(text[i:], a.text) {
					s.try(a, i)
				}
			}
		}
	}
	for k := range s.tiny {
		for i := from; i < len(text); i++ {
			s.try(&s.tiny[k], i)
		}
	}
	if s.open {
		// This password comes before its anchor.
		s.hold = min(s.hold, s.afterUser(len(text), maxDSNPassword+len("@unix(")))
	}
	slices.SortFunc(s.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

func (s *scanner) tryBucket(i int) {
	t := s.text[i : i+gramSize]
	for n := s.buckets[bucketOf(t[0], t[1], t[2])]; n != 0; n = s.anchors[n-1].next {
		if a := &s.anchors[n-1]; mayStartWith(s.text[i:], a.text) {
			s.try(a, i)
		}
	}
}

// try matches one anchor at i. A match that ran out of open text is undone and
// left for the next scan.
func (s *scanner) try(a *anchor, i int) {
	s.anchor, s.secret = i, i
	s.floor, s.limit = max(0, i-lookBehind), i+maxMatch
	s.starved = false
	found, end := len(s.spans), i+len(a.text)
	switch {
	case a.context != nil:
		s.secret = len(s.text)
		if s.hasFold(i, a.text) {
			a.context(s, i, end)
		}
	case a.command != nil:
		s.secret = len(s.text)
		if s.eager && s.hasFold(i, a.text) {
			s.command(a.command, i, end)
		}
	case a.format != nil:
		if s.startsToken(i, a.format.body) && s.has(i, a.text) {
			s.token(a.format, i, end)
		}
	default:
		s.literals(a, i)
	}
	if s.starved && s.open {
		s.spans = s.spans[:found]
		s.resume, s.hold = min(s.resume, i), min(s.hold, s.secret)
	} else if s.public != nil && len(s.spans) > found {
		kept := slices.DeleteFunc(s.spans[found:], func(secret span) bool { return s.isPublic(a, secret) })
		s.spans = s.spans[:found+len(kept)]
	}
}

// isPublic reports whether what an anchor found is known to everyone who has the project.
func (s *scanner) isPublic(a *anchor, secret span) bool {
	return a.context != nil && !s.eager && !secret.certain && s.public(string(s.text[secret.start:secret.end]))
}

// cursor is how far text has been rendered.
type cursor struct {
	pos    int
	marked bool // the last thing written was Mark, for a secret that ends at pos
}

// render appends the text from c up to end, with one Mark for each run of
// secrets. The new cursor lies past end when a secret does.
func (s *scanner) render(out []byte, c cursor, end int) ([]byte, cursor) {
	for _, secret := range s.spans {
		if secret.start >= end {
			break
		}
		if secret.end <= c.pos {
			continue
		}
		if secret.start > c.pos {
			out = append(out, s.text[c.pos:secret.start]...)
			c.marked = false
		}
		if !c.marked {
			out = append(out, Mark...)
		}
		c = cursor{secret.end, true}
	}
	if c.pos < end {
		out = append(out, s.text[c.pos:end]...)
		c = cursor{pos: end}
	}
	return out, c
}
