package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
)

// Errors of ReadText and ReadBytes, wrapped in a *fs.PathError.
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

// ReadBytes is ReadText without decoding. It also returns the stamp of the file
// that was opened, even when that file is refused. An empty file is not nil.
func ReadBytes(path string, limit int64) ([]byte, Stamp, error) {
	data, stamp, err := readBytes(path, limit)
	if err != nil {
		return nil, stamp, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, stamp, nil
}

func tooLarge(limit int64) error {
	if limit >= 1<<20 && limit%(1<<20) == 0 {
		return fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	return fmt.Errorf("%w of %d bytes", ErrTooLarge, limit)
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
