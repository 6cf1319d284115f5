package workspace

import (
	"gatepost/workspace/home"
	"gatepost/workspace/settings"
	"strings"
)

// View is what applies in one directory at one moment. It is never changed.
type View struct {
	Dirs home.Dirs
	// Root is the canonical root whose settings and trust apply.
	Root string
	// Top is Root, or the verified worktree of it that holds the directory.
	Top string
	// Roots are the real paths of all roots. It is empty when Root is too wide
	// to be a project, such as the home directory: then nothing is inside.
	Roots    []string
	Trusted  bool
	ReadOnly bool
	Settings *settings.Snapshot
}

// Holder finds the deepest root or verified worktree that holds a real path.
func (v *View) Holder(real string) (top string, ok bool) {
	for _, root := range v.Roots {
		if strings.HasPrefix(real+"/", root+"/") && len(root) > len(top) {
			top, ok = root, true
		}
	}
	return top, ok
}
