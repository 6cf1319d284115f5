// Package stack spares a new goroutine the repeated copying of its stack, which
// would be a tenth of a short process's work.
package stack

// Reserve grows the calling goroutine's stack to what judging a usual call
// needs, in one step and while there is little to copy.
func Reserve() { frame(false) }

//go:noinline
func frame(touch bool) {
	if touch {
		var room [24 << 10]byte
		keep(&room)
	}
}

//go:noinline
func keep(*[24 << 10]byte) {}
