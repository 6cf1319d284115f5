package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
)

// search returns the pattern of a grep-like command, nil if it cannot be
// evaluated, and the operands that are paths.
func (s *Step) search(syntax effect.Syntax, inexact string) (*effect.Search, []word.Word) {
	u := s.use
	patterns, files := u.Values("-e --regexp"), u.Words()
	if len(patterns) == 0 && !u.Has("-f --file") && len(files) > 0 {
		patterns, files = files[:1], files[1:]
	}
	if u.Strange != "" || u.Has("-f --file -v --invert-match") || u.Has(inexact) {
		return nil, files
	}
	search := &effect.Search{Syntax: syntax, IgnoreCase: u.Has("-i -y --ignore-case -S --smart-case")}
	for _, pattern := range patterns {
		if !pattern.Known() {
			return nil, files
		}
		search.Patterns = append(search.Patterns, pattern.Text)
	}
	return search, files
}

// grepSyntax returns the dialect that the last such flag selects.
func (s *Step) grepSyntax() effect.Syntax {
	syntax := map[string]effect.Syntax{"egrep": effect.Extended, "fgrep": effect.Fixed}[s.name]
	for i := range s.use.Flags {
		switch s.use.Flags[i].Flag {
		case "-G", "--basic-regexp":
			syntax = effect.Basic
		case "-E", "--extended-regexp":
			syntax = effect.Extended
		case "-P", "--perl-regexp":
			syntax = effect.Perl
		case "-F", "--fixed-strings":
			syntax = effect.Fixed
		}
	}
	return syntax
}

func (s *Step) grep() {
	s.flags()
	u := s.use
	recursive := u.Has("-r --recursive -R --dereference-recursive -d --directories")
	if !recursive && len(u.Operands) < 2 && !u.Has("-e --regexp -f --file") {
		s.searchInput()
		return
	}
	search, files := s.search(s.grepSyntax(), "-z --null-data -L --files-without-match")
	reach := &effect.Reach{Search: search, Follow: u.Has("-R --dereference-recursive -S"), SkipDirs: plainNames(u.Values("--exclude-dir"))}
	// Where the two kinds are mixed, their order decides.
	switch include, exclude := u.Values("--include"), u.Values("--exclude"); {
	case len(include) == 0:
		reach.Exclude = plainNames(exclude)
	case len(plainNames(include)) == len(include) && slices.IndexFunc(u.Flags, func(f catalog.Arg) bool { return f.Flag == "--exclude" }) < 0,
		len(plainNames(include)) == len(include) && lastIndex(s.argv, "--include") < slices.IndexFunc(s.argv, func(w word.Word) bool { return strings.HasPrefix(w.Text, "--exclude") }):
		reach.Include = plainNames(include)
	}
	if len(files) == 0 && recursive {
		files = []word.Word{word.Of(".")}
	}
	s.searchFiles(files, reach, recursive)
}

// searchInput describes the output of a search of standard input.
func (s *Step) searchInput() {
	switch u := s.use; {
	case u.Has("-c --count"):
		s.out = word.Unknown(word.Number)
	case s.Stdin != nil && u.Only("-v -i -E -F -G -P -e -w -x -m --invert-match --ignore-case"):
		s.out = listing(*s.Stdin)
	}
}

func (s *Step) searchFiles(files []word.Word, reach *effect.Reach, recursive bool) {
	if len(files) == 0 {
		s.searchInput()
		return
	}
	var found []word.Files
	for _, file := range files {
		if file.Files != nil && !recursive {
			file.Files = slices.Clone(file.Files)
			for i := range file.Files {
				file.Files[i].Dirs = false
			}
			s.Path(file, effect.Read, &effect.Reach{Search: reach.Search})
		} else if recursive {
			s.Path(file, effect.Read, reach)
		} else {
			s.Path(file, effect.Read, nil)
		}
	}
	switch u := s.use; {
	case u.Has("-l --files-with-matches") && !u.Has("--color --label --json --vimgrep --stats --path-separator"):
		for _, file := range files {
			found = append(found, s.filesIn(file, *reach)...)
			if !file.Known() && (file.Files == nil || recursive) {
				return
			}
		}
		s.out = word.Word{Text: word.Hole, Doubt: word.Any, Files: found}
	case len(files) == 1 && files[0].Files != nil && !files[0].Split && !recursive && u.Has("-c") && u.Only("-c -i -E -F -e -w -x -v"):
		s.out = word.Unknown(word.Number)
	case len(files) == 1 && files[0].Known() && u.Only("-n -c -i -E -F -e -w -x -m -v"):
		if _, isDir := s.stat(files[0].Text); !isDir && u.Has("-c") {
			s.out = word.Unknown(word.Number)
		} else if !isDir && u.Has("-n") {
			s.out.Numbered = ':'
		}
	}
}

// filesIn stands for the files at or below a path.
func (s *Step) filesIn(path word.Word, reach effect.Reach) []word.Files {
	if path.Files != nil {
		files := slices.Clone(path.Files)
		for i := range files {
			files[i].Reach.Search, files[i].Dirs = reach.Search, false
		}
		return files
	}
	return []word.Files{{Dir: path.Text, From: s.Dir, Reach: reach}}
}

func (s *Step) ripgrep() {
	s.flags()
	u := s.use
	if u.Has("--type-list -V --pcre2-version --generate") {
		return
	}
	syntax := effect.Perl
	if u.Has("-F --fixed-strings") {
		syntax = effect.Fixed
	}
	search, files := s.search(syntax, "-U --multiline --passthru --passthrough --null-data -z --search-zip -E --encoding --files-without-match --no-fixed-strings")
	unrestricted := 0
	for i := range u.Flags {
		if flag := u.Flags[i].Flag; flag == "-u" || flag == "--unrestricted" || strings.HasPrefix(flag, "--no-ignore") || flag == "--ignore-file" {
			unrestricted++
		}
	}
	reach := Ripgrep(u.Values("-g --glob"), unrestricted == 0)
	if u.Has("--iglob --glob-case-insensitive") {
		reach = &effect.Reach{}
	}
	reach.Search, reach.Follow = search, u.Has("-L --follow")
	reach.SkipHidden = reach.Ignore != nil && !u.Has("--hidden -. -t --type")
	if u.Has("--files") {
		s.listFiles(u.Words(), *reach)
		return
	}
	// Only a pipe or a file as input keeps it from searching the directory.
	if len(files) == 0 && (s.Stdin == nil || s.Stdin.Is("")) {
		files = []word.Word{word.Of(".")}
	}
	s.searchFiles(files, reach, true)
}

// listFiles lists what is below each directory, and prints the names.
func (s *Step) listFiles(dirs []word.Word, reach effect.Reach) {
	reach.Search = nil
	if len(dirs) == 0 {
		dirs = []word.Word{word.Of(".")}
	}
	var found []word.Files
	exact := true
	for _, dir := range dirs {
		s.Path(dir, effect.List, nil)
		found, exact = append(found, s.filesIn(dir, reach)...), exact && dir.Known()
	}
	if exact {
		s.out = word.Word{Text: word.Hole, Doubt: word.Any, Files: found}
	}
}

// Ripgrep returns what ripgrep reaches with these globs. A glob that includes
// files outranks the ignore files.
func Ripgrep(globs []word.Word, ignores bool) *effect.Reach {
	reach, all := &effect.Reach{}, false
	for _, glob := range globs {
		text, excludes := strings.CutPrefix(glob.Text, "!")
		text = strings.TrimPrefix(text, "**/")
		if excludes {
			if dir, ok := strings.CutSuffix(text, "/**"); ok {
				text = dir
			}
			reach.Exclude = append(reach.Exclude, plainNames([]word.Word{glob.With(text)})...)
			continue
		}
		names := spellOut(text[strings.LastIndexByte(text, '/')+1:])
		all = all || !glob.Known() || names == nil || strings.Count(text, "{") > 1 || strings.Contains(text[strings.IndexByte(text, '{')+1:], "/") && strings.Contains(text, "{")
		reach.Include, reach.Exclude, ignores = append(reach.Include, names...), nil, false
	}
	reach.SkipDirs = reach.Exclude
	if all {
		reach.Include = nil
	}
	if ignores {
		reach.Ignore = []string{".gitignore", ".ignore", ".rgignore"}
	}
	return reach
}

// spellOut expands one pair of braces. It is nil for anything more.
func spellOut(glob string) (names []string) {
	before, rest, open := strings.Cut(glob, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if glob == "" || open != closed || strings.Contains(rest, "{") {
		return nil
	}
	for choice := range strings.SplitSeq(choices, ",") {
		names = append(names, before+choice+after)
	}
	return names
}
