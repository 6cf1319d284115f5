package file

const reservedStack = 24 << 10

// ReserveStack grows the calling goroutine's stack to what judging a usual call
// needs, in one step and while there is little to copy. Growing it by doubling
// would be a tenth of a hook's work.
func ReserveStack() { largeFrame(false) }

// largeFrame makes the runtime grow the stack on entry. With use false, the
// memory is never touched.
//
//go:noinline
func largeFrame(use bool) {
	if use {
		var buffer [reservedStack]byte
		keepAlive(&buffer)
	}
}

//go:noinline
func keepAlive(*[reservedStack]byte) {}
