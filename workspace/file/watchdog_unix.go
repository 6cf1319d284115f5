//go:build unix

package file

import (
	"syscall"
	"time"
)

// processorTime is how long this process has run, or zero if that is unknown.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
