package program

import (
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
)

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

	for _, dir := range dirs {
		s.Path(dir, effect.List, nil)
		found = append(found, s.filesIn(dir, reach)...)
	}
	if word.AllKnown(dirs) {
		s.out = word.Word{Text: word.Hole, Doubt: word.Any, Files: found}
	}
}

// Ripgrep returns what ripgrep reaches with these globs. A glob that includes
// files outranks the ignore files.
func Ripgrep(globs []word.Word, ignores bool) *effect.Reach {
	reach := &effect.Reach{}
	anyName := false // whether some glob may include files of any name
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
		_, afterBrace, _ := strings.Cut(text, "{")
		if !glob.Known() || names == nil || strings.ContainsAny(afterBrace, "{/") {
			anyName = true
		}
		reach.Include = append(reach.Include, names...)
		reach.Exclude = nil
		ignores = false
	}
	reach.SkipDirs = reach.Exclude
	if anyName {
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
