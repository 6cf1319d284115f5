package file

import "os"

// Owned is true, because each Windows user has a temporary folder of their own.
func Owned(_, _ string) bool { return true }

// Enterable reports whether changing to dir would succeed.
func Enterable(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

// Searchable reports whether path exists: there is no search permission here.
func Searchable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
