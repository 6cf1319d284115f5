package file

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// whenFree runs an operation on a file, and again for half a second while it is
// refused. Windows refuses to replace or remove a file that a reader or a virus
// scanner has open, and to open one that is being replaced or removed.
func whenFree(operation func() error) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := operation()
		refused := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED) ||
			errors.Is(err, windows.ERROR_DELETE_PENDING)
		if !refused || pause > 256*time.Millisecond {
			return err
		}
		time.Sleep(pause)
	}
}
