//go:build !linux && !darwin

package undo

import "os"

// clone is false where files cannot share their blocks.
func clone(_, _ *os.File) bool { return false }
