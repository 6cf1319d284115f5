package file

import "time"

// Stamp identifies one version of a file; compare stamps with ==. The zero
// Stamp stands for a file that is missing or out of reach.
type Stamp struct {
	device, inode     uint64
	size              int64
	modified, changed int64 // Unix nanoseconds
}

// Settled reports whether any later write must change the stamp. File times
// are coarse, so a file written just now can change again and keep its stamp.
func (s Stamp) Settled() bool {
	const coarsest = 2 * time.Second // FAT
	return time.Since(time.Unix(0, s.changed)).Abs() > coarsest
}
