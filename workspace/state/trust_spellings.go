package state

import (
	"os"

	"gatepost/workspace/file"
)

// respell moves each root's record, and what was accepted in it, to the spelling
// that the disk has. The first release stored a root as it was typed.
func (c *storedTrust) respell(dirs file.Dirs, asStored func(string) string) {
	for root := range c.Roots {
		if stored := asStored(root); stored != root {
			// Where this fails, the project's settings are shown for acceptance again.
			_ = os.Rename(acceptedDir(dirs, root), acceptedDir(dirs, stored))
		}
	}
	c.Roots, c.AsStored = c.Roots.respelled(asStored), true
}

// respelled returns the records under the disk's spellings. Among several answers for one folder, a "no" wins.
func (all TrustRecords) respelled(asStored func(string) string) TrustRecords {
	stricter := func(a, b *bool) *bool {
		if a == nil || b != nil && !*b {
			return b
		}
		return a
	}
	merged := TrustRecords{}
	for root, record := range all {
		root = asStored(root)
		merged[root] = TrustRecord{User: stricter(merged[root].User, record.User), Editor: stricter(merged[root].Editor, record.Editor)}
	}
	return merged
}
