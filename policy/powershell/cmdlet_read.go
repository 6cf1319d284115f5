package powershell

import (
	"path/filepath"
	"slices"
	"strconv"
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

// list follows Get-ChildItem.
func (c *call) list() value {
	v, how, given := c.givenPaths()
	if !given && c.input != nil {
		v, how = *c.input, wildcards
	} else if v.some || len(v.words) == 0 || word.Contains(v.words, "") {
		v = v.then(value{words: []word.Word{word.Of(".")}, class: v.class}) // an empty path means the location
	}
	var folders []word.Word
	out := value{class: fileClass, list: true, some: true}
	for i, w := range v.words {
		pattern := c.paths(v.element(i), c.dir, literally)[0]
		matches := c.paths(v.element(i), c.dir, how)
		folders = append(folders, matches...)
		if w.Known() && pattern.Known() && word.AllKnown(matches) {
			out.words = append(out.words, c.listed(pattern.Text, matches, how)...)
		} else {
			out.words = append(out.words, word.Unknown(word.Any))
		}
	}
	if filter := c.text("Filter"); !filter.Known() || strings.ContainsAny(filter.Text, `/\:`) {
		folders, out.words = append(folders, word.Unknown(word.Any)), []word.Word{word.Unknown(word.Any)}
	}
	c.runTwin(append(c.twin(), folders...), nil)
	if c.has("Name") {
		return anyText()
	}
	if len(out.words) > maxElements || slices.ContainsFunc(out.words, func(w word.Word) bool { return !w.Known() && w.Files == nil }) {
		// An unknown path may be on the drive of the environment or the registry.
		return anyObject()
	}
	return out
}

// listed returns what Get-ChildItem puts out for one path, which matches some others.
func (c *call) listed(pattern string, matches []word.Word, how reading) (found []word.Word) {
	reach, dirs := c.filters(how), !c.surely("File")
	recurses := c.has("Recurse") || c.has("Depth")
	if !recurses {
		reach.Depth = 1
	} else if depth, err := strconv.Atoi(c.text("Depth").Text); err == nil && depth >= 0 && !c.has("Include") && !c.has("Exclude") {
		reach.Depth = depth + 1 // version 5.1 ignores it beside those filters
	}
	isPattern := how == wildcards && hasWildcard(pattern)
	parent, leaf := filepath.Split(strings.TrimRight(pattern, `/\`))
	byName := recurses && (isPattern || !c.isDir(word.Of(pattern)))
	if byName {
		// The last name is looked for in every folder below its parent.
		named := reach
		if isPlainPattern(leaf) && reach.Include == nil {
			named.Include = []string{leaf}
		}
		named.Depth = 0
		for _, dir := range c.paths(scalar(word.Of(parent+".")), c.dir, how) {
			found = append(found, c.filesAt(dir.Text, named, dirs))
		}
	}
	for _, match := range matches {
		isDir := c.isDir(match)
		if isDir && (!isPattern || recurses || c.has("Include") || c.has("Exclude")) || !isDir && c.runner.Trace.Dirty() && !isPattern {
			found = append(found, c.filesAt(match.Text, reach, dirs))
		}
		if !byName && (!isDir || isPattern && dirs) && admits(reach, filepath.Base(match.Text)) && c.dir != "" {
			path := program.PathWord(c.absolute(c.dir, match.Text))
			path.Whole = match.Whole
			found = append(found, path)
		}
	}
	return found
}

func admits(reach effect.Reach, name string) bool {
	return reach.Include == nil || slices.ContainsFunc(reach.Include, func(pattern string) bool { return matchName(pattern, name) })
}

// isPlainPattern reports whether a pattern for a name means the same to PowerShell and to a reach.
func isPlainPattern(pattern string) bool {
	return pattern != "" && !strings.ContainsAny(pattern, "[]`{}/\\"+word.Hole)
}

// filters returns the reach that -Filter, -Include and -Exclude leave, as far as that is certain.
func (c *call) filters(how reading) effect.Reach {
	// Version 5.1 follows links to folders.
	reach := effect.Reach{Follow: c.has("Recurse") || c.has("Depth"), Links: true}
	// The system matches a filter, also against short names, and lets a last dot match nothing.
	if filter := c.text("Filter").Text; isPlainPattern(filter) && !strings.ContainsAny(filter, `?~<>"`) && !strings.HasSuffix(filter, ".") {
		reach.Include = []string{filter, strings.TrimSuffix(filter, ".*")}
		if len(filepath.Ext(filter)) == len(".ext") {
			reach.Include[1] += "*"
		}
	}
	if how == literally { // version 5.1 then ignores the other two
		return reach
	}
	if include := c.patterns("Include"); include != nil {
		reach.Include = include
	}
	reach.Exclude = c.patterns("Exclude")
	return reach
}

// patterns returns the patterns of a parameter, or nil unless all are known and plain.
func (c *call) patterns(name string) (patterns []string) {
	v, _ := c.get(name)
	for _, w := range v.words {
		if v.some || v.class != plain || !isPlainPattern(w.Text) {
			return nil
		}
		patterns = append(patterns, w.Text)
	}
	return patterns
}

// environmentName returns the name in a path such as Env:PATH. It is * for the whole drive.
func (c *call) environmentName() (string, bool) {
	v, _, _ := c.givenPaths()
	if len(v.words) == 0 || c.cmdlet.Twin == "" || !slices.ContainsFunc(v.words, isEnvironmentPath) {
		return "", false
	}
	name := strings.Trim(v.words[0].Text[strings.LastIndexByte(v.words[0].Text, ':')+1:], `/\`)
	if len(v.words) > 1 && slices.ContainsFunc(v.words, func(w word.Word) bool { return !isEnvironmentPath(w) }) {
		return "", false
	}
	if name == "" || name == "." || len(v.words) > 1 || !v.words[0].Known() {
		return "*", true
	}
	return name, true
}

func isEnvironmentPath(w word.Word) bool {
	return hasPrefixFold(w.Text, "env:") || strings.Contains(strings.ToLower(w.Text), "environment::")
}

// onEnvironment follows a cmdlet that is given a path on the drive of environment variables.
func (c *call) onEnvironment(name string) value {
	step := c.computes()
	switch {
	case c.cmdlet.Handler == "remove" && !hasWildcard(name):
		c.export(c.node, name, word.Word{})
	case catalog.Listed("remove transfer write", c.cmdlet.Handler):
		step.Note(effect.ShellExpansion, effect.BlindAll, "It changes the environment in a way that cannot be followed.")
	case c.cmdlet.Name != "Test-Path":
		step.Prints(c.environment(name).words...)
	}
	return anyObject()
}
