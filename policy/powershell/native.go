package powershell

import (
	"runtime"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/program"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// nativeArgument is one argument of a program.
type nativeArgument struct {
	word.Word
	bare bool // written without quotes, so that its wildcards may be expanded
}

// native follows a program or a script.
func (s *shell) native(n *node, name word.Word, input *value) value {
	first := len(s.runner.Trace.Parts)
	var arguments []nativeArgument
	afterDashes := false
	for _, child := range n.children[1:] {
		if afterDashes && child.kind == parameterNode && len(child.children) > 0 {
			// There, -name:value is two arguments.
			arguments = append(arguments, nativeArgument{Word: word.Of(child.text + ":")})
			child = child.children[0]
		}
		afterDashes = afterDashes || child.kind == parameterNode && child.text == "--"
		arguments = append(arguments, s.nativeArguments(child)...)
	}
	words := s.since(first)
	name = systemPath(name.With(s.expandHome(name.Text)))
	if n.text == "." && name.Known() && !strings.Contains(name.Text, "/") && !strings.HasSuffix(strings.ToLower(name.Text), ".exe") {
		name = word.Of("./" + name.Text)
	}
	var printed word.Word
	for i, dir := range s.dirs {
		place := s.at(n, dir)
		if input != nil {
			stdin := input.lines("\n")
			place.Stdin = &stdin
		}
		out := word.Unknown(word.Any)
		if !s.activates(n, name, dir) {
			out = s.runProgram(place, name, arguments)
		}
		if i > 0 {
			out = out.Or(printed)
		}
		printed = out
	}
	s.runner.Feed(s.since(words.To), words, func(_, _ int) bool { return true })
	line := strings.TrimSuffix(printed.Text, "\n")
	switch {
	case printed.Files != nil:
		return scalar(printed).selection()
	case program.Canonical(name.Text) == "git" && printed.Doubt < word.Any && line != "" && !strings.Contains(line, "\n"):
		// The other programs whose output the catalog knows may be missing on Windows.
		return scalar(printed.With(line))
	}
	return anyText()
}

// nativeArguments returns the arguments that a node gives a program.
func (s *shell) nativeArguments(n *node) (arguments []nativeArgument) {
	switch n.kind {
	case parameterNode:
		if len(n.children) == 0 {
			return []nativeArgument{{Word: word.Of(n.text)}}
		}
		return glue([]nativeArgument{{Word: word.Of(n.text + ":")}}, s.nativeArguments(n.children[0]))
	case arrayNode:
		// The commas stay, and only blanks divide the elements.
		for i, child := range n.children {
			element := s.nativeArguments(child)
			s.runner.Trace.Step((child.end - n.start) / 256) // the text so far may be copied
			if i > 0 {
				arguments = glue(arguments, []nativeArgument{{Word: word.Of(",")}})
			}
			if i > 0 && child.start == n.children[i-1].end+1 {
				arguments = glue(arguments, element)
			} else {
				arguments = append(arguments, element...)
			}
		}
		return arguments
	}
	v := s.evaluate(n)
	for _, w := range v.words {
		if v.class != plain && v.class != location || v.some && w.Files == nil {
			w = w.AsUnknownList()
		}
		// An empty or unknown value may vanish.
		w.Split = w.Split || v.some || w.Text == word.Hole && w.Doubt == word.Any && w.Files == nil
		arguments = append(arguments, nativeArgument{w, n.bare || n.kind != stringNode && n.kind != expandableNode})
	}
	return arguments
}

// glue joins the last argument of one list to the first of another.
func glue(before, after []nativeArgument) []nativeArgument {
	if len(before) == 0 || len(after) == 0 {
		return append(before, after...)
	}
	last := &before[len(before)-1]
	last.Word, last.bare = last.Plus(after[0].Word), false
	return append(before, after[1:]...)
}

// runProgram follows a program with each list of arguments that it may get, and returns what it prints.
func (s *shell) runProgram(place program.Place, name word.Word, arguments []nativeArgument) word.Word {
	if lower := strings.ToLower(name.Text); lower != name.Text && !strings.Contains(lower, "/") && s.runner.Catalog.Find(program.WithoutEnding(lower)) != nil {
		name = name.With(lower)
	}
	written := append(make([]word.Word, 0, len(arguments)+1), name)
	var globbed []word.Word // nil while it is the same as written
	for _, a := range arguments {
		if name.Is("tree") && catalog.Listed("/f /a", strings.ToLower(a.Text)) {
			continue // the switches of Windows' tree
		}
		w := s.nativeWord(a, place.Dir)
		var matches []word.Word
		if a.bare && w.Known() && hasWildcard(w.Text) && place.Dir != "" && !strings.HasPrefix(w.Text, "-") {
			matches = s.expandWildcards(place.Dir, slashes(w.Text), false)
		}
		if matches != nil && globbed == nil {
			globbed = slices.Clone(written)
		}
		if matches == nil {
			matches = []word.Word{w}
		}
		if globbed != nil {
			globbed = append(globbed, matches...)
		}
		written = append(written, w)
	}
	at := len(s.runner.Trace.Parts) + 1
	out := s.runner.Run(place, written)
	s.checkProgram(program.Step{Runner: s.runner, Place: place, At: at}, written)
	// On Windows only some programs expand wildcards, and version 5.1 does not protect quotes.
	for _, other := range [...][]word.Word{globbed, s.legacyArguments(written)} {
		if other != nil {
			out = out.Or(s.runner.Run(place, other))
		}
	}
	return out
}

// nativeWord returns an argument as the catalog should see it.
func (s *shell) nativeWord(a nativeArgument, dir string) word.Word {
	w := a.Word
	if a.bare && strings.HasPrefix(w.Text, "~") {
		w = w.With(s.expandHome(w.Text))
	}
	if runtime.GOOS != "windows" && s.isWindowsPath(a, dir) {
		return systemPath(w)
	}
	return w
}

// isWindowsPath reports whether a Windows program, started from WSL, would take an argument for a path, and not for a pattern.
func (s *shell) isWindowsPath(a nativeArgument, dir string) bool {
	first, _, found := strings.Cut(a.Text, `\`)
	if hasDrive(a.Text) && strings.IndexAny(a.Text, `/\`) == 2 || found && (first == ".." || strings.HasSuffix(first, "=..")) {
		return true
	} else if !found || first == "" {
		return false
	}
	if !a.bare {
		first = slashes(a.Text)
	}
	exists, _ := s.runner.Trace.Stat(file.Join(dir, first))
	return exists
}

// checkProgram notes the ways in which Windows may run something else than the catalog describes.
func (s *shell) checkProgram(step program.Step, argv []word.Word) {
	name, names := program.Canonical(argv[0].Text), catalog.PowerShell()
	lower := strings.ToLower(argv[0].Text)
	isBatch := strings.HasSuffix(lower, ".cmd") || strings.HasSuffix(lower, ".bat") || catalog.Listed(names.BatchFiles, name)
	switch {
	case catalog.Listed(names.OtherOnWindows, name):
		step.Does(effect.UnlistedCommand, "is another program on Windows")
		s.mention(&step, value{words: argv[1:]})
	case isBatch && slices.ContainsFunc(argv[1:], isReadByCmd):
		step.Note(effect.ShellExpansion, effect.BlindAll, "`"+name+"` is a batch file, so cmd would take a piece of an argument for its own syntax.")
	case s.cmd && s.shadowed(step.Dir, argv[0].Text), strings.HasSuffix(lower, ".ps1") && !strings.Contains(lower, "/") && s.shadowed(step.Dir, name):
		step.Opaque("may be the file of that name in this folder")
	}
}

// isReadByCmd reports whether cmd may find an operator or a variable in the argument of a batch file.
func isReadByCmd(w word.Word) bool {
	quoted := strings.Contains(w.Text, " ") && !strings.Contains(w.Text, `"`)
	return w.Doubt > word.Number || strings.Count(w.Text, "%") > 1 || !quoted && strings.ContainsAny(w.Text, `&|<>^"`)
}

// shadowed reports whether a folder holds a program that cmd would prefer to an installed one.
func (s *shell) shadowed(dir, name string) bool {
	if strings.Contains(name, "/") {
		return false
	}
	return dir == "" || slices.ContainsFunc([]string{".com", ".exe", ".bat", ".cmd", ".vbs", ".js", ".ps1"}, func(ending string) bool {
		exists, _ := s.runner.Trace.Stat(file.Join(dir, program.WithoutEnding(name)+ending))
		return exists && !catalog.Listed("gradlew mvnw", program.Canonical(name))
	})
}
