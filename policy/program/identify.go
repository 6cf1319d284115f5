package program

import (
	"path/filepath"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/workspace/file"
)

// identify finds the catalog entry of the program that the first word names.
func (s *Step) identify() *catalog.Entry {
	first := s.argv[0]
	if !first.Known() {
		s.Note(effect.ShellExpansion, effect.BlindAll, "The program to run is not known until the command runs.")
		return nil
	}
	dir, name := filepath.Split(first.Text)
	listed := true
	s.name = name
	if dir != "" && !isSystemDir(dir) {
		real := s.Path(first, effect.Run, nil)
		// A project's own copy of a tool counts as that tool, unless this call has changed it.
		listed = real != "" && !s.Trace.Written(real) && isProjectTool(file.Clean(file.Join(s.Dir, first.Text)))
		if listed {
			s.Does(effect.ProjectCheck, "")
		}
	}
	entry := s.Catalog.Find(name)
	if entry == nil {
		s.name = Canonical(name)
		entry, listed = s.Catalog.Find(s.name), false
	}
	switch {
	case entry != nil && listed:
	case dir != "":
		s.Does(effect.UnlistedCommand, "is a script or program whose actions cannot be seen")
	default:
		s.Does(effect.UnlistedCommand, "is not in the catalog")
	}
	return entry
}

// Canonical is the name of a program without directory, letter case and .exe.
func Canonical(program string) string {
	return strings.TrimSuffix(strings.ToLower(program[strings.LastIndexByte(program, '/')+1:]), ".exe")
}

func isSystemDir(dir string) bool {
	return catalog.Listed("/bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /usr/local/sbin/ /usr/local/go/bin/ "+
		"/opt/homebrew/bin/ /opt/local/bin/ /home/linuxbrew/.linuxbrew/bin/ /run/current-system/sw/bin/", dir)
}

// isProjectTool reports whether path is where projects keep their own copy of a tool.
func isProjectTool(path string) bool {
	dir, name := filepath.Split(filepath.ToSlash(path))
	return catalog.Listed("gradlew mvnw manage.py artisan", name) ||
		strings.HasSuffix(dir, "/bin/") && catalog.Listed("rails rake rspec rubocop brakeman cucumber bundle phpunit", name) ||
		strings.HasSuffix(dir, "/node_modules/.bin/") ||
		strings.HasSuffix(dir, "/vendor/bin/") || InVirtualenv(path)
}
