//go:build unix

package file

// WhenFree runs an operation on a file. Only Windows has to wait for other users of the file.
func WhenFree(operation func() error) error { return operation() }
