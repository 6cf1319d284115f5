package file

// This file spares a new goroutine the repeated copying of its stack, which
// would be a tenth of a short process's work.

// ReserveStack grows the calling goroutine's stack to what judging a usual call
// needs, in one step and while there is little to copy.
func ReserveStack() { frame(false) }

//go:noinline
func frame(touch bool) {
	if touch {
		var room [24 << 10]byte
		keep(&room)
	}
}

//go:noinline
func keep(*[24 << 10]byte) {}
