package redact

import (
	"io"
	"slices"
)

// chunkSize bounds how much text is scanned at once.
const chunkSize = 128 << 10

// Writer cleans a stream as Output would clean the whole of it, in constant
// memory. It holds back only bytes that may be the start of a secret.
type Writer struct {
	dst     io.Writer
	scanner scanner
	done    cursor
	out     []byte
	hid     bool
}

// NewWriter returns a Writer to dst. Close it to get the end of the stream.
func (r *Redactor) NewWriter(dst io.Writer) *Writer {
	return &Writer{dst: dst, scanner: scanner{Redactor: r.orBuiltin(), open: true}}
}

// Write passes on all of p that cannot be part of a secret.
func (w *Writer) Write(p []byte) (int, error) {
	for n := 0; n < len(p); n += chunkSize {
		w.scanner.text = append(w.scanner.text, p[n:min(n+chunkSize, len(p))]...)
		if err := w.advance(); err != nil {
			return n, err
		}
	}
	return len(p), nil
}

// ReadFrom is Write for all of src, which it reads straight into its own buffer.
func (w *Writer) ReadFrom(src io.Reader) (total int64, err error) {
	for s := &w.scanner; err == nil; {
		var n int
		s.text = slices.Grow(s.text, chunkSize)
		n, err = src.Read(s.text[len(s.text):][:chunkSize])
		s.text = s.text[:len(s.text)+n]
		total += int64(n)
		if writeErr := w.advance(); writeErr != nil {
			return total, writeErr
		}
	}
	if err == io.EOF {
		err = nil
	}
	return total, err
}

// Close writes what was held back. It does not close the destination.
func (w *Writer) Close() error {
	w.scanner.open = false
	return w.advance()
}

// Hid reports whether a secret has been replaced so far.
func (w *Writer) Hid() bool { return w.hid }

func (w *Writer) advance() (err error) {
	s := &w.scanner
	s.scan(s.resume)
	// A secret that starts in the held text must be found again.
	for _, secret := range s.spans {
		if secret.start >= s.hold {
			s.resume = min(s.resume, secret.anchor)
		} else {
			w.hid = true
		}
	}
	var ready []byte
	if len(s.spans) == 0 && w.done.pos < s.hold {
		ready, w.done = s.text[w.done.pos:s.hold], cursor{pos: s.hold}
	} else {
		w.out, w.done = s.render(w.out[:0], w.done, s.hold)
		ready = w.out
	}
	if len(ready) > 0 {
		_, err = w.dst.Write(ready)
	}
	drop := max(0, min(s.resume, w.done.pos)-lookBehind)
	s.text = s.text[:copy(s.text, s.text[drop:])]
	s.resume -= drop
	w.done.pos -= drop
	return err
}
