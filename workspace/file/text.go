package file

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// This file reads files that people write, however their editor saved them.

// Errors of the Read functions, wrapped in a *fs.PathError.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("larger than the limit")
)

// ReadText returns the text of a regular file of at most limit bytes, as Decode
// gives it. It follows links and never blocks on a FIFO or a device.
func ReadText(path string, limit int64) (string, error) {
	data, _, err := ReadBytes(path, limit)
	return Decode(data), err
}

// ReadBytes is Read without decoding. It also returns the stamp of the file
// that was opened, even when that file is refused. An empty file is not nil.
func ReadBytes(path string, limit int64) ([]byte, Stamp, error) {
	data, stamp, err := readBytes(path, limit)
	if err != nil {
		return nil, stamp, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, stamp, nil
}

// Decode drops a byte order mark and turns UTF-16 that has one into UTF-8.
// Line ends and all other bytes stay as they are.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad units become U+FFFD
	return string(text)
}

// EncodeLike is the inverse of Decode: it gives text the encoding and byte
// order mark of original.
func EncodeLike(original []byte, text string) ([]byte, error) {
	enc := encoding.Nop
	switch {
	case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
		enc = unicode.UTF8BOM
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		enc = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		enc = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return enc.NewEncoder().Bytes([]byte(text))
}

func tooLarge(limit int64) error {
	if limit >= 1<<20 && limit%(1<<20) == 0 {
		return fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	return fmt.Errorf("%w of %d bytes", ErrTooLarge, limit)
}

// TrimBOM drops a leading UTF-8 byte order mark and changes nothing else. It is
// for text that its reader, such as git, never takes for UTF-16.
func TrimBOM(text string) string { return strings.TrimPrefix(text, "\ufeff") }
