package powershell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
)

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
		// A folder that a wildcard matches is listed itself, unless there is more to look for.
		enters := !isPattern || recurses || c.has("Include") || c.has("Exclude")
		mayBeNewDir := !isPattern && c.runner.Trace.Dirty()
		if isDir && enters || mayBeNewDir {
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
