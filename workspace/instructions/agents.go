package instructions

import (
	"path/filepath"
	"slices"

	"gatepost/workspace/file"
)

// habit describes the instruction files that an agent loads by itself.
type habit struct {
	names []string
	// every is set when it reads all the names in a directory, not the first.
	every bool
	// nested is set when it reads a subfolder's file on going there.
	nested bool
	// includes is set when it follows @ lines.
	includes bool
}

// habitOf describes agent, started at the end of chain. An unknown agent loads nothing.
func (s *Scope) habitOf(agent string, chain []link) habit {
	inChain := func(names ...string) bool {
		return slices.ContainsFunc(chain, func(at link) bool { return len(s.present(at.dir, names)) > 0 })
	}
	switch agent {
	case "claude":
		own := []string{"CLAUDE.md", claudeFile, "CLAUDE.local.md"}
		if !inChain(own...) {
			return habit{names: append(own, "AGENTS.md"), nested: true, includes: true}
		}
		return habit{names: own, every: true, nested: true, includes: true}
	case "codex":
		return habit{names: []string{"AGENTS.override.md", "AGENTS.md"}}
	case "gemini":
		return habit{names: s.geminiNames(), every: true, nested: true, includes: true}
	case "copilot":
		return habit{names: []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}, every: true, nested: true, includes: true}
	case "opencode":
		// It takes one name for the whole chain: the first that any directory has.
		for _, name := range []string{"AGENTS.md", "CLAUDE.md", "CONTEXT.md"} {
			if inChain(name) {
				return habit{names: []string{name}, nested: true}
			}
		}
		return habit{names: []string{"AGENTS.md", "CLAUDE.md", "CONTEXT.md"}, nested: true}
	case "cursor", "vscode":
		return habit{names: []string{"AGENTS.md", "CLAUDE.md"}, every: true}
	}
	return habit{}
}

// geminiNames reads Gemini CLI's context.fileName, a name or a list of them.
func (s *Scope) geminiNames() []string {
	names := []string{"GEMINI.md"}
	for _, dir := range []string{s.Dirs.Home, s.Top} {
		var entry struct {
			Context struct {
				FileName any `json:"fileName"`
			} `json:"context"`
		}
		text, _ := file.ReadText(filepath.Join(dir, ".gemini", "settings.json"), maxFileBytes)
		if file.UnmarshalJSONC(text, &entry) != nil {
			continue
		}
		switch value := entry.Context.FileName.(type) {
		case string:
			names = append(names, value)
		case []any:
			for _, item := range value {
				if name, ok := item.(string); ok {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// loadedBy returns, by path, the versions that an agent gets without help: those
// above its starting directory if it has just started, and those on the way to dirs.
func (s *Scope) loadedBy(agent, startDir string, justStarted bool, dirs []string) map[string]string {
	if len(dirs) == 0 {
		return nil
	}
	h := s.habitOf(agent, s.chain(startDir))
	l := newLoader(s)
	l.noIncludes = !h.includes
	for _, dir := range dirs {
		for _, at := range s.chain(dir) {
			if above := file.Within(at.dir, startDir); above && !justStarted || !above && !h.nested {
				continue
			}
			for _, path := range s.present(at.dir, h.names) {
				if l.file(request{path, Directory, at.fence, start(path)}) && !h.every {
					break
				}
			}
		}
	}
	return l.versions
}
