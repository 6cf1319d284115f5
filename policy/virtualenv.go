package policy

import (
	"path/filepath"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/workspace/file"
)

// runsVirtualenvPython reports a run of the interpreter of a virtual environment in the
// project. That is always a link to one outside, and no more than `python` on the PATH.
func (j *judge) runsVirtualenvPython(a *access) bool {
	isPython := func(path string) bool {
		name := strings.TrimRight(filepath.Base(path), "0123456789.")
		return name == "python" || name == "pypy"
	}
	return a.Op == effect.Run && a.zone != inRoot && a.zone != inScratch && isPython(a.Path) && isPython(a.Real) &&
		j.zone(file.RealOr(filepath.Dir(a.Path))) == inRoot && program.InVirtualenv(a.Path)
}
