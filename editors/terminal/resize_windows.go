package terminal

import "os"

// notifyResize has no signal to wait for; the next key or message redraws at the new size.
func notifyResize(chan<- os.Signal) {}
