package program

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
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
	if !slices.ContainsFunc(s.argv[1:], isForeignPath) {
		name = WithoutEnding(name)
	}
	name = withoutGNUPrefix(name)
	s.name = name
	if dir != "" && !isSystemDir(dir) {
		real := s.Path(first, effect.Run, nil)
		// A project's own copy of a tool counts as that tool, unless this call has changed it.
		listed = real != "" && !s.Trace.Written(real) && isProjectTool(file.Clean(file.Join(s.Dir, first.Text)))
		if listed {
			s.Does(effect.ProjectCheck, "")
		}
	}
	if !listed && isOwnScript(first.Text) {
		s.Does(effect.UnlistedCommand, "is a script whose actions cannot be seen")
		return nil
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

// Canonical is the name of a program without directory, letter case, Windows' ending and GNU's prefix.
func Canonical(program string) string {
	return withoutGNUPrefix(WithoutEnding(strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])))
}

// withoutGNUPrefix drops the g with which Homebrew and MacPorts install GNU's
// tools beside those of macOS. It keeps gcp and gdu, which often mean something else.
func withoutGNUPrefix(name string) string {
	const tools = "base32 base64 basename cat chgrp chmod chown cksum comm csplit cut dd df dirname echo egrep env expand expr fgrep find fmt fold " +
		"grep id install join ln ls md5sum mkdir mkfifo mktemp mv nice nl nohup nproc numfmt od paste printenv printf pwd rm rmdir seq " +
		"sha1sum sha256sum sha512sum shred shuf sleep split stdbuf tac tee touch tr truncate tsort uname unexpand uniq unlink wc which xargs"
	if tool, ok := strings.CutPrefix(name, "g"); ok && catalog.Listed(tools, tool) {
		return tool
	}
	return name
}

// WithoutEnding drops an ending that Windows adds to a program's name by itself,
// as in git.exe and npm.cmd. On Windows it also drops letter case.
func WithoutEnding(name string) string {
	if runtime.GOOS == "windows" {
		name = strings.ToLower(name)
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && catalog.Listed(".exe .cmd .bat .ps1", name[dot:]) {
		return name[:dot]
	}
	return name
}

// isOwnScript reports a path such as .\build.ps1, which has nothing to do with a program called build.
func isOwnScript(path string) bool {
	return !file.Rooted(path) && catalog.Listed(".cmd .bat .ps1", strings.ToLower(filepath.Ext(path)))
}

// isForeignPath reports a word that a Windows program, started from WSL, may take
// for a path that means something else here.
func isForeignPath(w word.Word) bool {
	return runtime.GOOS != "windows" && (strings.Contains(w.Text, `\`) || strings.Contains(w.Text, ":/") && !strings.Contains(w.Text, "://"))
}

func isSystemDir(dir string) bool {
	if native := file.Native(dir); runtime.GOOS == "windows" && filepath.IsAbs(native) {
		holds := func(variable string) bool { return file.WithinFold(os.Getenv(variable), file.Clean(native)) }
		return holds("ProgramFiles") || holds("ProgramFiles(x86)") || strings.EqualFold(file.Clean(native), os.Getenv("SystemRoot")+`\System32`)
	}
	return catalog.Listed("/bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /usr/local/sbin/ /usr/local/go/bin/ "+
		"/opt/homebrew/bin/ /opt/local/bin/ /home/linuxbrew/.linuxbrew/bin/ /run/current-system/sw/bin/", dir)
}

// isProjectTool reports whether path is where projects keep their own copy of a tool.
func isProjectTool(path string) bool {
	dir, name := filepath.Split(filepath.ToSlash(path))
	name = WithoutEnding(name)
	return catalog.Listed("gradlew mvnw manage.py artisan", name) ||
		strings.HasSuffix(dir, "/bin/") && catalog.Listed("rails rake rspec rubocop brakeman cucumber bundle phpunit", name) ||
		strings.HasSuffix(dir, "/node_modules/.bin/") ||
		strings.HasSuffix(dir, "/vendor/bin/") || InVirtualenv(path)
}
