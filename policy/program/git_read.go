package program

import (
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
)

// revisions tells the operands that name commits from those that are pathspecs,
// and reads the files that the form REV:PATH names.
func (s *Step) revisions(operands []word.Word, dashes int) (revs, specs []word.Word) {
	for i, w := range operands {
		rev, path, isBlob := strings.Cut(w.Text, ":")
		switch {
		case dashes >= 0 && i >= dashes, w.Files != nil, hasPathspecMagic(w.Text):
			specs = append(specs, w)
		case isBlob && !strings.HasPrefix(path, "/") && strings.Count(rev, "{") == strings.Count(rev, "}"):
			if len(path) > 1 && path[1] == ':' && rev == "" {
				path = path[2:] // a stage of the index
			}
			file := w.With(path)
			if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
				file = word.Of(s.top() + "/").Plus(file)
			}
			s.Touch(file, storedRead)
		case w.Doubt == word.Any:
			s.unknownPath(effect.Read)
		case strings.Contains(w.Text, "}:"):
			s.Touch(word.Of(s.top()+"/").Plus(w.With(w.Text[strings.LastIndex(w.Text, "}:")+2:])), storedRead)
		case dashes < 0 && w.Known() && (looksLikePath(w.Text) || s.exists(w.Text)):
			specs = append(specs, w)
		default:
			revs = append(revs, w)
		}
	}
	return revs, specs
}

func hasPathspecMagic(text string) bool {
	return strings.HasPrefix(text, ":(") || strings.HasPrefix(text, ":!") || strings.HasPrefix(text, ":^")
}

// looksLikePath reports whether an operand is a glob or a path by its form. A leading ".." starts a range of commits.
func looksLikePath(text string) bool {
	isDotted := strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "..")
	return isDotted || file.Rooted(text) || strings.ContainsAny(text, "*?[")
}

// gitShow follows the commands that can print what files hold.
func (s *Step) gitShow(name string) {
	u := s.use
	if name == "diff" && (u.Has("--no-index") || s.repo() == nil) {
		for _, w := range u.Words() {
			s.Path(w, effect.Read, &effect.Reach{})
		}
		return
	}
	for _, lines := range u.Values("-L") {
		s.Path(lines.With(lines.Text[strings.LastIndexByte(lines.Text, ':')+1:]), effect.Read, nil)
	}
	showsPatch := s.showsPatch(name)
	if !showsPatch && name != "show" && name != "cat-file" {
		return
	}
	revs, specs := s.revisions(u.Words(), u.Dashes)
	if name == "cat-file" && len(revs) == len(u.Operands) && !u.Has("-t -s -e --batch-check") {
		// An object that is named by its hash may be any file.
		s.Touch(word.Of("."), storedRead)
	}
	blobsOnly := len(revs) == 0 && len(specs) == 0 && len(u.Operands) > 0 && u.Dashes < 0
	if !showsPatch || blobsOnly || name == "cat-file" {
		return
	}
	reach := s.patchReach(name, revs, len(specs) > 0)
	if u.Has("--full-diff") {
		specs = nil
	}
	// With a path outside the repository, git diff compares any two files.
	isOutside := func(w word.Word) bool { return !file.Within(s.top(), file.Clean(file.Join(s.Part().RealDir, w.Text))) }
	if name == "diff" && len(u.Operands) == 2 && slices.ContainsFunc(specs, isOutside) {
		reach = effect.Reach{}
	}
	s.pathspecs(specs, effect.Read, reach)
}

// showsPatch reports whether a git command prints or searches changed lines, by a flag or by default.
func (s *Step) showsPatch(name string) bool {
	if s.use.Has("-p -u --patch -U --unified --patch-with-stat --patch-with-raw -S -G --cc -c --check --binary --word-diff --color-words --dd --remerge-diff") {
		return true
	}
	if name == "log" || name == "reflog" || name == "whatchanged" || strings.HasPrefix(name, "diff-") {
		return false
	}
	return !s.use.Has("--stat --shortstat --numstat --name-only --name-status --quiet -s --no-patch --summary --compact-summary --raw --dirstat")
}

// patchReach returns the files whose lines a patch of some revisions may show.
// Where git cannot be asked which files those commits change, it is all tracked ones.
func (s *Step) patchReach(name string, revs []word.Word, hasPathspecs bool) effect.Reach {
	const selectsMore = "--all --branches --tags --remotes --reflog -g --walk-reflogs --not --full-diff --merge-base " +
		"-m -c --cc --boundary --stdin --glob --merge"
	u := s.use
	if name == "diff" && len(revs) == 0 && !u.Has("--cached --staged") {
		return effect.Reach{Git: effect.GitChanged}
	}
	if !word.AllKnown(revs) || !catalog.Listed("diff show log", name) || u.Has(selectsMore) || s.headMayMove() {
		return effect.Reach{Git: effect.GitTracked}
	}
	reach := effect.Reach{Git: effect.GitHistory, Revisions: []string{name}}
	if u.Has("--cached --staged") {
		reach.Revisions = append(reach.Revisions, "--cached")
	}
	counts := u.Values("-NUM -n --max-count")
	counted := len(counts) == 1 && counts[0].Known() && counts[0].Numeric()
	if counted && !hasPathspecs && u.Only("-NUM -n --max-count -p --patch --stat --oneline --format --pretty --no-color -U") {
		reach.Revisions = append(reach.Revisions, "--max-count="+counts[0].Text)
	} else if name == "show" && len(counts) > 0 {
		reach.Git = effect.GitTracked
	}
	for _, rev := range revs {
		reach.Revisions = append(reach.Revisions, rev.Text)
	}
	return reach
}

// gitStatus follows git status, which with -v prints the staged changes, and with two the others too.
func (s *Step) gitStatus() {
	s.operands()
	if !s.use.Has("-v --verbose") {
		return
	}
	staged := effect.Reach{Git: effect.GitHistory, Revisions: []string{"diff", "--cached"}}
	if s.headMayMove() {
		staged = effect.Reach{Git: effect.GitTracked}
	}
	s.pathspecs(nil, effect.Read, staged)
	verbose := 0
	for _, f := range s.use.Flags {
		if f.Flag == "-v" || f.Flag == "--verbose" {
			verbose++
		}
	}
	if verbose > 1 {
		s.pathspecs(nil, effect.Read, effect.Reach{Git: effect.GitChanged})
	}
}

func (s *Step) gitGrep() {
	u := s.use
	search, operands := s.search(s.grepSyntax(), "-L --files-without-match --not -W --function-context -p --show-function")
	dashes := u.Dashes - (len(u.Operands) - len(operands))
	if u.Dashes >= 0 {
		dashes = max(dashes, 0)
	}
	revs, specs := s.revisions(operands, dashes)
	reach := effect.Reach{Git: effect.GitTracked, Search: search}
	if len(revs) > 0 || u.Has("--cached") || len(revs)+len(specs) < len(operands) {
		reach.Search = nil // what the files hold there is not on disk
	}
	if u.Has("--no-index --no-exclude-standard") {
		reach.Git = effect.GitAny
	} else if u.Has("--untracked") {
		reach.Git = effect.GitVisible
	}
	if !slices.ContainsFunc(specs, func(w word.Word) bool { return !strings.HasPrefix(w.Text, ":") }) {
		specs = append(specs, word.Of("."))
	}
	s.pathspecs(specs, effect.Read, reach)
	if u.Has("-l --name-only --files-with-matches") && len(revs) == 0 && !u.Has("--full-name") && !climbs(specs) {
		s.out.Files = []word.Files{{Dir: ".", From: s.Dir, Reach: reach}}
	}
}

// climbs reports whether a pathspec may select files above the current directory.
func climbs(specs []word.Word) bool {
	return slices.ContainsFunc(specs, func(w word.Word) bool {
		return !w.Known() || strings.Contains(w.Text, "..") || strings.HasPrefix(w.Text, ":") || file.Rooted(w.Text)
	})
}
