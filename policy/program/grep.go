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
	if include := u.Values("--include"); len(include) == 0 {
		reach.Exclude = plainNames(u.Values("--exclude"))
	} else if names := plainNames(include); len(names) == len(include) && s.includesComeFirst() {
		reach.Include = names
	}
	if len(files) == 0 && recursive {
		files = []word.Word{word.Of(".")}
	}
	s.searchFiles(files, reach, recursive)
}

// includesComeFirst reports whether no --exclude precedes an --include. Only then does grep keep to the included names.
func (s *Step) includesComeFirst() bool {
	if !slices.ContainsFunc(s.use.Flags, func(f catalog.Arg) bool { return f.Flag == "--exclude" }) {
		return true
	}
	firstExclude := slices.IndexFunc(s.argv, func(w word.Word) bool { return strings.HasPrefix(w.Text, "--exclude") })
	return lastIndex(s.argv, "--include") < firstExclude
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
	s.printMatches(files, reach, recursive)
}

// printMatches works out what a search of files prints, where that is their names or a number.
func (s *Step) printMatches(files []word.Word, reach *effect.Reach, recursive bool) {
	switch u := s.use; {
	case u.Has("-l --files-with-matches") && !u.Has("--color --label --json --vimgrep --stats --path-separator"):
		var found []word.Files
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
