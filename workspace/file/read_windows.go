package file

import (
	"io"
	"os"
)

func readBytes(path string, limit int64) ([]byte, Stamp, error) {
	st, err := stat(path)
	if err != nil {
		return nil, Stamp{}, Cause(err)
	}
	stamp := st.stamp()
	if !st.Mode.IsRegular() {
		return nil, stamp, ErrNotRegular
	}
	if st.Size > limit {
		return nil, stamp, tooLarge(limit)
	}
	var f *os.File
	err = whenFree(func() error {
		f, err = os.Open(path)
		return err
	})
	if err != nil {
		return nil, stamp, Cause(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		err = tooLarge(limit)
	}
	return data, stamp, err
}
