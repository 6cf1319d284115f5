package redact

import (
	"encoding/binary"
	"math/bits"
)

// sieve rules out nearly every position of a long text as the start of an anchor.
type sieve struct {
	// grams marks the hash of each anchor's first and second three bytes, so
	// only every other position needs a probe.
	grams [1 << gramBits]uint8
	// starts has a bit for the hash of each anchor's first four bytes.
	starts [1 << startBits / 8]uint8
}

const startBits = 16

// The marks of a probe, in the order of the positions where the anchor would start.
const (
	secondGram = 1 << iota
	firstGram
)

func startHash(v uint32) uint32 { return (v | 0x20202020) * 0x9E3779B1 >> (32 - startBits) }

func (r *Redactor) buildSieve() {
	v := new(sieve)
	mark := func(t string, fourth byte) {
		v.grams[gramOf(t[0], t[1], t[2])] |= firstGram
		v.grams[gramOf(t[1], t[2], fourth)] |= secondGram
		h := startHash(binary.LittleEndian.Uint32([]byte{t[0], t[1], t[2], fourth}))
		v.starts[h/8] |= 1 << (h % 8)
	}
	for _, a := range r.anchors {
		if len(a.text) > gramSize {
			mark(a.text, a.text[gramSize])
			continue
		}
		if len(a.literals) > 0 && len(a.literals[0].text) > gramSize {
			for _, literal := range a.literals {
				mark(a.text, literal.text[gramSize])
			}
			continue
		}
		for c := range 256 {
			if a.mayPrecede(byte(c)) {
				mark(a.text, byte(c))
			}
		}
	}
	r.sieve = v
}

// mayPrecede reports whether an anchor of three bytes can find a secret when c follows it.
func (a *anchor) mayPrecede(c byte) bool {
	switch {
	case a.format != nil:
		return is(c, a.format.body)
	case a.context != nil: // only "://" is so short
		return c > ' ' && c != '/'
	}
	return true
}

// A block is eight positions of text, and its probes look at blockReach bytes.
const (
	blockSize  = 8
	blockReach = blockSize + 3
	runBlocks  = 256
)

// scanWithSieve tries the anchors that pass the sieve, and returns where the few last bytes start.
func (s *scanner) scanWithSieve(from int) int {
	s.sieveOnce.Do(s.buildSieve)
	var hits [runBlocks]uint32
	for len(s.text)-from >= blockReach {
		run := s.text[from:min(len(s.text), from+(runBlocks-1)*blockSize+blockReach)]
		for _, hit := range hits[:s.sieve.probe(run, &hits)] {
			for marks := uint8(hit); marks != 0; marks &= marks - 1 {
				i := int(hit>>8) + bits.TrailingZeros8(marks)
				if h := startHash(binary.LittleEndian.Uint32(run[i:])); s.sieve.starts[h/8]&(1<<(h%8)) != 0 {
					s.tryBucket(from + i)
				}
			}
		}
		from += ((len(run)-blockReach)/blockSize + 1) * blockSize
	}
	return from
}

// probe lists the blocks of run that have a marked gram: the block's offset,
// above eight bits for its positions. Most of a scan's time is spent here, so
// no branch depends on the text.
func (v *sieve) probe(run []byte, hits *[runBlocks]uint32) (n uint32) {
	grams := &v.grams
	for i := 0; i <= len(run)-blockReach; i += blockSize {
		b := (*[blockReach]byte)(run[i : i+blockReach : i+blockReach])
		m0 := uint32(grams[gramHash(binary.LittleEndian.Uint32(b[1:]))])
		m1 := uint32(grams[gramHash(binary.LittleEndian.Uint32(b[3:]))])
		m2 := uint32(grams[gramHash(binary.LittleEndian.Uint32(b[5:]))])
		m3 := uint32(grams[gramHash(binary.LittleEndian.Uint32(b[7:]))])
		marks := m0 + m1*4 + (m2+m3*4)*16
		hits[n%runBlocks] = uint32(i)<<8 | marks
		n += (marks + 255) >> 8
	}
	return n
}
