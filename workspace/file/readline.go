package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewTextReader is Decode for a stream.
func NewTextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ErrLongLine is wrapped by the error for a line that is past its limit.
var ErrLongLine = errors.New("the line is longer than the limit")

// ReadLine returns the next line of a stream with its line end; it lasts until
// the next read. Of a line longer than limit it returns the start and skips the rest.
func ReadLine(in *bufio.Reader, limit int) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	long, size := bytes.Clone(line), len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = in.ReadSlice('\n')
		size += len(bytes.TrimRight(line, "\r\n"))
		if size <= limit {
			long = append(long, line...)
		}
	}
	if size > limit {
		return long, fmt.Errorf("%w of %d MiB", ErrLongLine, limit>>20)
	}
	return long, err
}
