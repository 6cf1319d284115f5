package powershell

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

func words(texts ...string) []word.Word {
	list := make([]word.Word, len(texts), len(texts)+2)
	for i, text := range texts {
		list[i] = word.Of(text)
	}
	return list
}

// content returns the text that the cmdlet puts in a file.
func (c *call) content() word.Word {
	v, given := c.get("Value")
	switch {
	case c.cmdlet.Name == "Clear-Content":
		return word.Word{}
	case c.cmdlet.Name == "Export-Csv" || c.has("AsByteStream") || given && c.input != nil:
		return word.Unknown(word.Any)
	case !given:
		v = c.piped()
	}
	if c.surely("NoNewline") || c.cmdlet.Handler == "create" {
		return v.lines("")
	}
	return v.lines("\n")
}

// write follows the cmdlets that put text in a file.
func (c *call) write() {
	if _, _, given := c.givenPaths(); !given && c.has("Variable") {
		return
	}
	argv, content := c.twin(), c.content()
	if c.surely("Append") {
		argv = append(argv, word.Of("-a"))
	}
	c.runTwin(append(argv, c.targets()...), &content)
}

// create follows New-Item and mkdir.
func (c *call) create() {
	v, given := c.get("Path")
	if !given {
		v = scalar(word.Of("."))
	}
	// New-Item takes wildcards only for the folders in which it makes -Name.
	paths := c.paths(v, c.dir, reading(c.has("Name")))
	for i := range paths {
		if c.has("Name") {
			name := c.text("Name")
			paths[i] = c.path(paths[i].Plus(word.Of("/")).Plus(name), c.dir)
			if file.Rooted(slashes(name.Text)) || hasDrive(name.Text) {
				paths[i] = name.AsUnknown()
			}
		}
	}
	if c.input != nil && !word.AllKnown(c.input.words) {
		paths = append(paths, word.Unknown(word.Any)) // an object's properties can be its name and type
	}
	content, kind := c.content(), c.text("ItemType")
	is := func(name string) bool { return kind.Known() && kind.Text != "" && hasPrefixFold(name, kind.Text) }
	switch {
	case c.cmdlet.Name == "mkdir" || is("directory"):
		c.runTwin(append(words("mkdir", "-p"), paths...), nil)
	case !kind.Is("") && !is("file"):
		c.link(paths)
	case c.has("Force") || !content.Is(""):
		c.runTwin(append(words("tee"), paths...), &content)
	default:
		c.runTwin(append(words("touch"), paths...), nil)
	}
}

// link follows New-Item for any kind of link. A relative target starts from the location or from the link.
func (c *call) link(paths []word.Word) {
	target := c.path(c.text("Value"), c.dir)
	if !c.has("Value") {
		target = word.Unknown(word.Any)
	}
	flags := "-sT"
	if c.has("Force") {
		flags += "f"
	}
	for _, path := range paths {
		c.runTwin(append(words("ln", flags+"r"), target, path), nil)
		if written := systemPath(c.text("Value")); !file.Rooted(written.Text) && !strings.HasPrefix(written.Text, "-") {
			c.runTwin(append(words("ln", flags), written, path), nil)
		}
	}
}

// remove follows Remove-Item.
func (c *call) remove() {
	paths := c.filtered(c.targets())
	for _, path := range paths {
		// Version 5.1 may delete what a link to a folder leads to.
		if _, isLink := file.Readlink(file.Join(c.dir, path.Text)); isLink && c.has("Recurse") && c.isDir(path) {
			paths = append(paths, word.Of(path.Text+"/"))
		}
	}
	flags := "-"
	// Without -Recurse it asks before it deletes a folder, and the agent can answer.
	if c.has("Recurse") || slices.ContainsFunc(paths, c.mayBeDir) {
		flags += "r"
	}
	if c.has("Force") {
		flags += "f"
	}
	argv := c.twin()
	if flags != "-" {
		argv = append(argv, word.Of(flags))
	}
	c.runTwin(append(argv, paths...), nil)
}

func (c *call) mayBeDir(path word.Word) bool {
	return c.isDir(path) || slices.ContainsFunc(path.Files, func(f word.Files) bool { return f.Dirs })
}

// filtered narrows the paths of Remove-Item by its -Include.
func (c *call) filtered(paths []word.Word) (kept []word.Word) {
	_, how, given := c.givenPaths()
	reach := effect.Reach{Include: c.patterns("Include")}
	if reach.Include == nil || how == literally || !given {
		return paths
	}
	for _, path := range paths {
		switch {
		case !path.Known() || admits(reach, filepath.Base(c.absolute(c.dir, path.Text))):
			path.Whole = false
			kept = append(kept, path)
		case c.isDir(path):
			kept = append(kept, c.filesAt(path.Text, reach, true))
		}
	}
	return kept
}

// transfer follows Copy-Item, Move-Item and Rename-Item, one source at a time.
func (c *call) transfer() {
	destinations := []word.Word{word.Of(".")}
	if v, given := c.get("Destination"); given && !v.text().Is("") {
		destinations = c.paths(scalar(v.text()), c.dir, wildcards)
	} else if c.input != nil && c.input.class != fileClass && !c.has("NewName") {
		destinations[0] = word.Unknown(word.Any) // an object's property can be the destination
	}
	for _, source := range c.targets() {
		if c.cmdlet.Name == "Rename-Item" {
			destinations = []word.Word{c.renamed(source)}
		}
		for _, destination := range destinations {
			c.runTwin(append(c.twin(), source, destination), nil)
		}
	}
}

// renamed returns the path that Rename-Item gives a file.
func (c *call) renamed(source word.Word) word.Word {
	name := c.text("NewName")
	text := strings.TrimPrefix(slashes(name.Text), "./")
	if !source.Known() || text == "" || strings.Contains(text, "/") || strings.HasSuffix(source.Text, ".") {
		return word.Unknown(word.Any)
	}
	dir, _ := filepath.Split(strings.TrimRight(source.Text, `/\`))
	return c.path(word.Of(dir).Plus(name.With(text)), c.dir)
}

// fileMethod follows the methods of [IO.File] that read or write a whole file, and reports whether it is one.
func (s *shell) fileMethod(n *node, name string, arguments []value) bool {
	method, ok := strings.CutPrefix(name, "io.file::")
	twin := map[string][]string{
		"exists": {"ls", "-d"}, "readalltext": {"cat"}, "readalllines": {"cat"}, "readallbytes": {"cat"},
		"writealltext": {"tee"}, "writealllines": {"tee"}, "appendalltext": {"tee", "-a"},
	}[method]
	if !ok || twin == nil || len(arguments) == 0 || len(arguments) < 2 && twin[0] == "tee" {
		return false
	}
	// A relative path starts where the process did, which an earlier call's change of location does not move.
	path := systemPath(arguments[0].text())
	if !filepath.IsAbs(path.Text) && path.Files == nil && (len(s.dirs) > 1 || s.dirs[0] != s.place.Dir || strings.HasPrefix(path.Text, "~")) {
		path = path.AsUnknown()
	}
	c := call{shell: s, node: n, cmdlet: &catalog.Cmdlet{}, dir: s.place.Dir, words: []word.Word{word.Of("[IO.File]::" + n.text), path}}
	content := word.Unknown(word.Any)
	if twin[0] == "tee" && method != "writealllines" {
		content = arguments[1].text()
	}
	c.runTwin(append(words(twin...), s.path(path, c.dir)), &content)
	return true
}
