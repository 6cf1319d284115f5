//go:build !linux

package file

// linkFree is false where the kernel has no lookup that refuses links.
func linkFree(string) bool { return false }
