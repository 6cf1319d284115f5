package powershell

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// givenPaths returns the value of -Path or -LiteralPath.
func (c *call) givenPaths() (v value, how reading, given bool) {
	literal, isLiteral := c.get("LiteralPath")
	v, given = c.get("Path")
	if isLiteral && !given {
		return literal, literally, true
	}
	return v.then(literal), wildcards, given
}

// targets returns the paths that the cmdlet is given, or else piped.
func (c *call) targets() []word.Word {
	v, how, given := c.givenPaths()
	if !given {
		v = c.piped()
		how = v.class != fileClass
	}
	paths := c.paths(v, c.dir, how)
	if given && v.class == fileClass && catalog.Listed("remove transfer write", c.cmdlet.Handler) && !c.inOwnFolder(v) {
		paths = append(paths, word.Unknown(word.Any))
	}
	return paths
}

// inOwnFolder reports whether files are all in the location. Version 5.1 passes a listed file by its bare name.
func (c *call) inOwnFolder(files value) bool {
	return !slices.ContainsFunc(files.words, func(w word.Word) bool {
		return slices.ContainsFunc(w.Files, func(f word.Files) bool { return f.Reach.Depth != 1 || file.Clean(f.Dir) != c.dir })
	})
}

func (c *call) isDir(path word.Word) bool {
	_, isDir := c.runner.Trace.Stat(file.Join(c.dir, path.Text))
	return isDir && path.Known()
}

// filesAt is a word for the files that a reach gets to from a known path.
func (c *call) filesAt(path string, reach effect.Reach, dirs bool) word.Word {
	found := word.Unknown(word.Any)
	if c.dir != "" || filepath.IsAbs(path) {
		found.Files = []word.Files{{Dir: c.absolute(c.dir, path), From: c.dir, Reach: reach, Dirs: dirs}}
	}
	return found
}

// search follows the cmdlets that read the files which they are piped, and take any other input for text.
func (c *call) search() {
	_, _, given := c.givenPaths()
	if piped := c.piped().class; !given && (piped == plain || piped == process) {
		return
	}
	paths := c.targets()
	if v, how, _ := c.givenPaths(); c.has("Pattern") && how == wildcards {
		paths = c.searched(v, paths)
	}
	if given && c.piped().class != plain {
		paths = append(paths, c.paths(c.piped(), c.dir, literally)...)
	}
	argv := c.twin()
	if c.cmdlet.Parameter("Pattern") != nil && !slices.ContainsFunc(argv, func(w word.Word) bool { return w.Is("-e") }) {
		argv = append(argv, word.Of("-e"), word.Of(""))
	}
	if c.has("SimpleMatch") && !c.surely("SimpleMatch") || c.has("Encoding") && !strings.EqualFold(c.text("Encoding").Text, "utf8") {
		argv = append(argv, word.Of("-v")) // which shows any line
	}
	c.runTwin(append(argv, paths...), nil)
}

// searched returns the paths for Select-String. Of the files that a wildcard in the last
// name matches, only those with a matching line count, so they are given as a listing.
func (c *call) searched(v value, otherwise []word.Word) (paths []word.Word) {
	for i := range v.words {
		pattern := c.paths(v.element(i), c.dir, literally)[0]
		dir, name := filepath.Split(pattern.Text)
		if !pattern.Known() || hasWildcard(dir) || !hasWildcard(name) || !isPlainPattern(name) {
			return otherwise
		}
		paths = append(paths, c.filesAt(dir+".", effect.Reach{Depth: 1, Include: []string{name}, Links: true}, false))
	}
	if paths == nil {
		return otherwise
	}
	return paths
}

// lookUp follows Get-Item and Resolve-Path.
func (c *call) lookUp() value {
	paths := c.targets()
	c.runTwin(append(c.twin(), paths...), nil)
	out := value{class: fileClass, list: len(paths) > 1, some: len(paths) > 1 || !c.only("Path LiteralPath Force")}
	if c.cmdlet.Handler == "resolve" {
		out.class = location
	}
	for _, path := range paths {
		if c.has("Relative") || !path.Known() && path.Files == nil || c.dir == "" {
			return anyObject()
		}
		if path.Known() {
			path = program.PathWord(c.absolute(c.dir, path.Text))
		}
		exists, _ := effect.OnDisk(path.Text)
		out.some = out.some || !exists || c.runner.Trace.Dirty()
		out.words = append(out.words, path)
	}
	return out
}
