package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/file"
)

// ErrNewer marks a file in a format that this release does not know.
var ErrNewer = errors.New("was written by a newer Gatepost and is left untouched; upgrade Gatepost")

// CheckVersion returns an error unless this release can read the format version
// found in the file at path. For a later version, it wraps ErrNewer.
func CheckVersion(path string, found, known int) error {
	switch {
	case found > known:
		return fmt.Errorf("%s %w", path, ErrNewer)
	case found < 1:
		return fmt.Errorf("%s has no format version; remove it to start afresh", path)
	}
	return nil
}

// Versioned is a private JSON file that holds the fields of the struct T beside
// "version". T has no version field of its own.
type Versioned[T any] struct {
	Path    string
	Version int
	// Cache writes with UpdateCache, and reads an empty file as a missing one.
	Cache bool
	// Leaf, if set, spares a hook the first use of reflection, which costs as
	// much as a verdict. It stores the literal at path ("" names a list's
	// item), and reports false for one that it does not expect.
	Leaf func(into *T, path []string, literal jsontext.Token) bool
}

type envelope[T any] struct {
	Version int `json:"version"`
	Fields  T   `json:",embed"` //nolint:staticcheck // this json package's name for inline
}

// Load returns the file's content, or the zero T when there is no file.
func (s Versioned[T]) Load() (T, error) {
	data, _, err := file.ReadBytes(s.Path, file.MaxStored)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return *new(T), err
	}
	return s.decode(data)
}

// Update changes the content under the file's lock. A file that Load refuses
// is left as it is, and so is the file when change fails.
func (s Versioned[T]) Update(change func(*T) error) error {
	edit := func(old []byte) ([]byte, error) {
		value, err := s.decode(old)
		if err == nil {
			err = change(&value)
		}
		if err != nil {
			return nil, err
		}
		data, err := json.Marshal(envelope[T]{s.Version, value},
			json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.Multiline(!s.Cache))
		return append(data, '\n'), err
	}
	if s.Cache {
		return file.UpdateCache(s.Path, edit)
	}
	return file.Update(s.Path, 0o600, edit)
}

// Remove deletes the file, unless a newer release wrote it.
func (s Versioned[T]) Remove() error {
	if _, err := s.Load(); errors.Is(err, ErrNewer) {
		return err
	}
	return os.Remove(s.Path)
}

func (s Versioned[T]) decode(data []byte) (zero T, err error) {
	if data == nil || s.Cache && len(data) == 0 {
		return zero, nil
	}
	if s.Leaf != nil {
		if value, ok := s.scan(data); ok {
			return value, nil
		}
	}
	var stored envelope[T]
	if err := json.Unmarshal(data, &stored); err != nil {
		// A newer format may have given the same keys other types.
		var head envelope[struct{}]
		if json.Unmarshal(data, &head) != nil || head.Version <= s.Version {
			return zero, fmt.Errorf("%s is damaged (%w); remove it to start afresh", s.Path, err)
		}
		stored.Version = head.Version
	}
	if err := CheckVersion(s.Path, stored.Version, s.Version); err != nil {
		return zero, err
	}
	return stored.Fields, nil
}
