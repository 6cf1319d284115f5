package instructions

import (
	"slices"

	"gatepost/workspace/agent"
	"gatepost/workspace/file"
)

// nativeFiles says which files an agent loads by itself when it starts at the end
// of chain, with the names that depend on the project filled in. An unknown agent loads nothing.
func (s *Scope) nativeFiles(agentName string, chain []link) agent.Instructions {
	inChain := func(names ...string) bool {
		return slices.ContainsFunc(chain, func(at link) bool { return len(s.present(at.dir, names)) > 0 })
	}
	native := agent.Named(agentName).Instructions
	if native.Configured != nil {
		native.Names = slices.Concat(native.Names, native.Configured(s.Dirs, s.Top))
	}
	if native.Fallback != "" && !inChain(native.Names...) {
		native.Names = slices.Concat(native.Names, []string{native.Fallback})
		native.Every = false
	}
	if native.OneName {
		if i := slices.IndexFunc(native.Names, func(name string) bool { return inChain(name) }); i >= 0 {
			native.Names = native.Names[i : i+1]
		}
	}
	return native
}

// loadedBy returns, by path, the versions that an agent gets without help: those
// above its starting directory if it has just started, and those on the way to dirs.
func (s *Scope) loadedBy(agentName, startDir string, justStarted bool, dirs []string) map[string]string {
	if len(dirs) == 0 {
		return nil
	}
	native := s.nativeFiles(agentName, s.chain(startDir))
	l := newLoader(s)
	l.noIncludes = !native.Includes
	for _, dir := range dirs {
		for _, at := range s.chain(dir) {
			if above := file.Within(at.dir, startDir); above && !justStarted || !above && !native.Nested {
				continue
			}
			for _, path := range s.present(at.dir, native.Names) {
				if l.file(request{path, Directory, at.fence, start(path)}) && !native.Every {
					break
				}
			}
		}
	}
	return l.versions
}
