package redact

import (
	"slices"
	"strings"
)

// anchor is text at which a secret may be found. It has a format, literals, a
// command or a context.
type anchor struct {
	text     string
	format   *tokenFormat
	literals []literal // in order
	command  *secretCommand
	// context inspects what surrounds text[start:end], matched in any letter case.
	context func(s *scanner, start, end int)
	// next is the index, plus one, of the next anchor in the same bucket.
	next int32
}

// gramHash hashes the low three bytes of v, ignoring letter case.
// The multiplier keeps the grams that are common in source code clear of the built-in ones.
func gramHash(v uint32) uint32 { return (v | 0x202020) * 0xE476D500 >> (32 - gramBits) }

func gramOf(a, b, c byte) uint32 { return gramHash(uint32(a) | uint32(b)<<8 | uint32(c)<<16) }

func bucketOf(a, b, c byte) uint32 { return gramOf(a, b, c) % (1 << bucketBits) }

func (r *Redactor) add(a anchor) {
	bucket := &r.buckets[bucketOf(a.text[0], a.text[1], a.text[2])]
	a.next = *bucket
	r.anchors = append(r.anchors, a)
	*bucket = int32(len(r.anchors))
}

// mayHoldAnchor reports whether text may hold an anchor. It allocates nothing.
func (r *Redactor) mayHoldAnchor(text string) bool {
	for i := 0; i+gramSize <= len(text); i++ {
		for n := r.buckets[bucketOf(text[i], text[i+1], text[i+2])]; n != 0; n = r.anchors[n-1].next {
			if want := r.anchors[n-1].text; len(want) <= len(text)-i && mayStartWith(text[i:], want) {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.tiny, func(word anchor) bool { return strings.Contains(text, word.text) })
}

// mayStartWith is true wherever text starts with want in some letter case, and seldom
// elsewhere. It compares as many bytes as the shorter of them has.
func mayStartWith[T string | []byte](text T, want string) bool {
	for k := range min(len(text), len(want)) {
		if text[k]|0x20 != want[k]|0x20 {
			return false
		}
	}
	return true
}
