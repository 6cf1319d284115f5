package file

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// StampOf returns the stamp of the file that path leads to.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return stampOf(info)
}

func stampOf(info fs.FileInfo) Stamp {
	at := info.ModTime().UnixNano()
	return Stamp{size: info.Size(), modified: at, changed: at}
}

func readBytes(path string, limit int64) ([]byte, Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, Stamp{}, errors.Unwrap(err)
	}
	stamp := stampOf(info)
	if !info.Mode().IsRegular() {
		return nil, stamp, ErrNotRegular
	}
	if info.Size() > limit {
		return nil, stamp, tooLarge(limit)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, stamp, errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		err = tooLarge(limit)
	}
	return data, stamp, err
}
