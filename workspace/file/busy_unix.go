//go:build unix

package file

// whenFree runs an operation on a file. Only Windows has to wait for other users of the file.
func whenFree(operation func() error) error { return operation() }
