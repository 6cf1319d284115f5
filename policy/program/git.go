package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/catalog"
	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/policy/word"
	"gatepost/workspace/gitdir"
	"gatepost/workspace/patch"
	"gatepost/workspace/paths"
	"gatepost/workspace/textfile"
)

// safeGitConfig lists the settings that `git -c` can make without running or loading anything.
const safeGitConfig = "color.* advice.* core.quotepath=* core.abbrev=* core.autocrlf=* core.filemode=* core.whitespace=* " +
	"core.pager=cat core.pager= core.editor=true core.editor=: core.fsmonitor=false pager.*=false user.name=* user.email=* " +
	"commit.gpgsign=false tag.gpgsign=false init.defaultbranch=* diff.renames=* diff.noprefix=* diff.algorithm=* diff.context=* " +
	"diff.mnemonicprefix=* log.date=* log.decorate=* log.showsignature=false merge.conflictstyle=* gc.auto=0 status.*"

// repo returns the repository that git would use in the step's directory, or nil.
func (s *Step) repo() *gitdir.Repo { return s.Trace.Repo(s.Part().RealDir) }

func (s *Step) git() {
	s.flags()
	u := s.use
	// Only the flags before the subcommand set configuration.
	for i, w := range s.argv[1 : 1+u.After] {
		if w.Is("-c") && i+2 < len(s.argv) {
			if setting := s.argv[i+2]; !setting.Known() || !wild.MatchAny(safeGitConfig, strings.ToLower(setting.Text)) {
				s.launches("-c", setting)
			}
		}
	}
	if s.Dir == "" {
		s.unknownPath(effect.Load)
		return
	}
	s.Trace.Add(s.At, effect.Effect{Op: effect.Git, Path: s.Dir, Real: s.Part().RealDir})
	if s.Trace.Dirty() && s.Trace.WroteName(func(name string) bool { return name == "HEAD" || name == "commondir" }) {
		s.Note(effect.RunsProgram, effect.BlindAll, "The command may lay out a git directory and then use it.")
	}
	name := ""
	if len(u.Names) > 0 {
		name = u.Names[0]
	}
	switch name {
	case "diff", "show", "log", "whatchanged", "reflog", "format-patch", "diff-tree", "diff-index", "diff-files", "range-diff", "cat-file", "archive":
		s.gitShow(name)
	case "stash":
		if u.Has("-p --patch") && len(u.Names) > 1 && u.Names[1] == "show" {
			s.pathspecs(nil, effect.Read, effect.Reach{Git: effect.GitTracked})
		}
	case "grep":
		s.gitGrep()
	case "add", "commit":
		s.gitStage(name)
	case "checkout", "restore", "rm", "clean":
		s.gitDiscard(name)
	case "mv":
		s.transfer("mv")
	case "apply", "am":
		s.gitApply()
	case "push", "fetch":
		s.gitRemote(name)
	default:
		s.operands()
	}
	s.printGit(name)
}

// top returns the top of the work tree, or else the step's directory.
func (s *Step) top() string {
	if repo := s.repo(); repo != nil {
		return repo.Top
	}
	return s.Part().RealDir
}

// pathspecs applies an effect to the files that git's pathspecs select; with none, to all.
func (s *Step) pathspecs(specs []word.Word, op effect.Op, reach effect.Reach) {
	selected := false
	for _, spec := range specs {
		each := reach
		switch glob := strings.IndexAny(spec.Text, "*?["); {
		case strings.HasPrefix(spec.Text, ":!") || strings.HasPrefix(spec.Text, ":^") || strings.HasPrefix(spec.Text, ":(exclude"):
			continue
		case strings.HasPrefix(spec.Text, ":"):
			spec = word.Of(s.top())
		case glob >= 0 && spec.Known():
			s.Touch(spec, effect.Effect{Op: op})
			// A star spans slashes here, so only what follows the last one is sure to be in the name.
			if tail := spec.Text[strings.LastIndexAny(spec.Text, "*/")+1:]; !strings.ContainsAny(spec.Text, `?\`) && !strings.ContainsAny(tail, "[]") && tail != "" {
				each.Include = []string{"*" + tail}
			}
			spec = word.Of(spec.Text[:strings.LastIndexByte(spec.Text[:glob], '/')+1] + ".")
		}
		selected = true
		s.Touch(spec, effect.Effect{Op: op, Reach: &each})
	}
	if !selected {
		s.Trace.Add(s.At, effect.Effect{Op: op, Path: s.top(), Real: s.top(), Reach: &reach})
	}
}

// revisions tells the operands that name commits from those that are pathspecs,
// and reads the files that the form REV:PATH names.
func (s *Step) revisions(operands []word.Word, dashes int) (revs, specs []word.Word) {
	for i, w := range operands {
		rev, path, isBlob := strings.Cut(w.Text, ":")
		switch {
		case dashes >= 0 && i >= dashes || w.Files != nil || strings.HasPrefix(w.Text, ":(") || strings.HasPrefix(w.Text, ":!") || strings.HasPrefix(w.Text, ":^"):
			specs = append(specs, w)
		case isBlob && !strings.HasPrefix(path, "/") && strings.Count(rev, "{") == strings.Count(rev, "}"):
			if len(path) > 1 && path[1] == ':' && rev == "" {
				path = path[2:] // a stage of the index
			}
			file := w.With(path)
			if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
				file = word.Of(s.top() + "/").Plus(file)
			}
			s.Touch(file, effect.Effect{Op: effect.Read})
		case w.Doubt == word.Any:
			s.unknownPath(effect.Read)
		case strings.Contains(w.Text, "}:"):
			s.Touch(word.Of(s.top()+"/").Plus(w.With(w.Text[strings.LastIndex(w.Text, "}:")+2:])), effect.Effect{Op: effect.Read})
		case dashes < 0 && w.Known() && (strings.ContainsAny(w.Text, "*?[") || filepath.IsAbs(w.Text) || strings.HasPrefix(w.Text, ".") && !strings.HasPrefix(w.Text, "..") || s.exists(w.Text)):
			specs = append(specs, w)
		default:
			revs = append(revs, w)
		}
	}
	return revs, specs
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
	shows := u.Has("-p -u --patch -U --unified --patch-with-stat --patch-with-raw -S -G --cc -c --check --binary --word-diff --color-words --dd --remerge-diff")
	if !shows && name != "log" && name != "reflog" && name != "whatchanged" && !strings.HasPrefix(name, "diff-") {
		shows = !u.Has("--stat --shortstat --numstat --name-only --name-status --quiet -s --no-patch --summary --compact-summary --raw --dirstat")
	}
	if !shows && name != "show" && name != "cat-file" {
		return
	}
	revs, specs := s.revisions(u.Words(), u.Dashes)
	if blobsOnly := len(revs) == 0 && len(specs) == 0 && len(u.Operands) > 0 && u.Dashes < 0; !shows || blobsOnly || name == "cat-file" {
		return
	}
	reach := effect.Reach{Git: effect.GitTracked}
	known := !slices.ContainsFunc(revs, func(w word.Word) bool { return !w.Known() })
	switch {
	case name == "diff" && len(revs) == 0 && !u.Has("--cached --staged"):
		reach.Git = effect.GitChanged
	case known && (name == "diff" || name == "show" || name == "log") && !u.Has("--all --branches --tags --remotes --reflog -g --walk-reflogs --not --full-diff --merge-base -m -c --cc --boundary --stdin") && !s.headMayMove():
		reach.Git, reach.Revisions = effect.GitHistory, []string{name}
		if u.Has("--cached --staged") {
			reach.Revisions = append(reach.Revisions, "--cached")
		}
		if counts := u.Values("-NUM -n --max-count"); len(counts) == 1 && counts[0].Known() && counts[0].Numeric() && len(specs) == 0 &&
			u.Only("-NUM -n --max-count -p --patch --stat --oneline --format --pretty --no-color -U") {
			reach.Revisions = append(reach.Revisions, "--max-count="+counts[0].Text)
		} else if name == "show" && len(counts) > 0 {
			reach.Git = effect.GitTracked
		}
		for _, rev := range revs {
			reach.Revisions = append(reach.Revisions, rev.Text)
		}
	}
	if u.Has("--full-diff") {
		specs = nil
	}
	// With a path outside the repository, git diff compares any two files.
	if name == "diff" && len(u.Operands) == 2 && slices.ContainsFunc(specs, func(w word.Word) bool {
		return !paths.Within(s.top(), paths.Clean(paths.Join(s.Part().RealDir, w.Text)))
	}) {
		reach = effect.Reach{}
	}
	s.pathspecs(specs, effect.Read, reach)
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
		return !w.Known() || strings.Contains(w.Text, "..") || strings.HasPrefix(w.Text, ":") || filepath.IsAbs(w.Text)
	})
}

func (s *Step) gitStage(name string) {
	u, reach := s.use, effect.Reach{Git: effect.GitStaging}
	switch {
	case name == "add" && u.Has("-n --dry-run"), len(u.Operands) == 0 && !u.Has("-A --all -a -u --update -p --patch"):
		return
	case name == "commit" || u.Has("-u --update"):
		reach.Git = effect.GitChanged
	case u.Has("-f --force"):
		reach.Git = effect.GitAny
	}
	s.pathspecs(u.Words(), effect.Read, reach)
}

// gitDiscard follows the commands that overwrite or delete files of the work tree.
func (s *Step) gitDiscard(name string) {
	u, specs := s.use, s.use.Words()
	switch name {
	case "clean":
		if !u.Has("-n --dry-run") {
			reach := effect.Reach{Git: effect.GitStaging}
			if u.Has("-x -X") {
				reach.Git = effect.GitAny
			}
			s.pathspecs(append(specs, word.Of("."))[:max(len(specs), 1)], effect.Write, reach)
		}
		return
	case "rm":
		if !u.Has("--cached -n --dry-run") {
			s.pathspecs(specs, effect.Delete, effect.Reach{Git: effect.GitTracked})
		}
		return
	case "restore":
		if u.Has("-S --staged") && !u.Has("-W --worktree") {
			return
		}
	default:
		if u.Dashes >= 0 {
			specs = specs[u.Dashes:]
		} else if len(specs) == 0 || u.Has("-b -B --orphan") || len(specs) == 1 && !s.namesPath(specs[0]) {
			return
		} else if !s.namesPath(specs[0]) {
			specs = specs[1:]
		}
		if len(specs) == 0 {
			return
		}
		s.Does(effect.Destructive, "discards uncommitted changes")
	}
	s.pathspecs(specs, effect.Write, effect.Reach{Git: effect.GitChanged})
}

// namesPath reports whether git checkout may take a word for a path rather than a branch.
func (s *Step) namesPath(w word.Word) bool {
	if !w.Known() {
		return w.Doubt == word.Any
	} else if strings.ContainsAny(w.Text, `*?[:\`) || s.exists(w.Text) {
		return true
	}
	repo := s.repo()
	if repo == nil {
		return false
	}
	rel, inside := paths.Rel(repo.Top, filepath.Join(s.Part().RealDir, w.Text))
	if filepath.IsAbs(w.Text) || !inside {
		return true
	}
	return repo.Tracked(filepath.ToSlash(rel))
}

func (s *Step) gitApply() {
	texts := []word.Word{word.Unknown(word.Any)}
	if files := s.use.Words(); len(files) == 0 || files[0].Is("-") {
		if s.Stdin != nil {
			texts[0] = *s.Stdin
		}
	} else {
		texts = nil
		for _, file := range files {
			real := s.Path(file, effect.Read, nil)
			text, err := textfile.Read(real, 32<<20)
			if texts = append(texts, word.Of(text)); err != nil || s.Trace.Written(real) {
				texts[len(texts)-1] = word.Unknown(word.Any)
			}
		}
	}
	if s.use.Has("--check --stat --numstat --summary --abort --continue --skip --quit") && !s.use.Has("--apply") {
		return
	}
	// The names in a git patch start at the top, and those in others here.
	for _, dir := range slices.Compact([]string{s.Part().RealDir, s.top()}) {
		for _, text := range texts {
			s.Dir = dir
			s.Patch(text, func(text string) ([]patch.File, error) { return patch.ParseStrip(text, 1) })
		}
	}
}

// gitRemote keeps the preset of push and fetch to the forms that it is meant for.
func (s *Step) gitRemote(name string) {
	repo, words := s.repo(), s.use.Words()
	plain := repo != nil && !s.Part().Unknown && (len(words) == 0 || slices.Contains(repo.Remotes(), words[0].Text))
	if plain && name == "push" {
		current := repo.Branch()
		if s.headMayMove() {
			current = ""
		}
		plain = pushesFeature(repo, words, current)
	}
	for _, refspec := range words[min(1, len(words)):] {
		plain = plain && (name == "push" || !strings.ContainsAny(refspec.Text, ":+"))
	}
	if !plain {
		s.Does(effect.Network, "")
	}
}

// headMayMove reports whether an earlier part may have changed what names of commits mean.
func (s *Step) headMayMove() bool {
	s.Trace.Step(s.At / 8)
	return slices.ContainsFunc(s.Trace.Parts[:s.At-1], func(p effect.Part) bool {
		return slices.ContainsFunc(p.Argv, func(arg string) bool {
			return catalog.Listed("checkout switch branch rebase symbolic-ref fetch pull merge reset stash cherry-pick tag", arg)
		})
	})
}

// pushesFeature reports whether a push updates only branches other than the default one.
func pushesFeature(repo *gitdir.Repo, words []word.Word, current string) bool {
	targets := []string{current}
	if len(words) > 1 {
		targets = nil
		for _, refspec := range words[1:] {
			targets = append(targets, refspec.Text[strings.IndexByte(refspec.Text, ':')+1:])
		}
	}
	// Configuration can send a branch somewhere other than its own name.
	redirected := slices.ContainsFunc(append(gitdir.UserConfig(), repo.Config()...), func(c gitdir.Setting) bool {
		return c.Section == "remote" && (c.Name == "push" || c.Name == "mirror") ||
			c.Section == "push" && c.Name == "default" && c.Value != "simple" && c.Value != "current"
	})
	return !redirected && !slices.ContainsFunc(targets, func(branch string) bool {
		if branch == "HEAD" || branch == "@" {
			branch = current
		}
		branch = strings.TrimPrefix(strings.TrimPrefix(branch, "refs/"), "heads/")
		return branch == "" || branch == repo.DefaultBranch() || wild.MatchAny("main master trunk tag tags/* v?.* v??.*", branch) || strings.Contains(branch, "*")
	})
}

// printGit works out what git prints, where that is a path, a name or a number.
func (s *Step) printGit(name string) {
	u := s.use
	if u.Strange != "" || u.Doubtful {
		return
	}
	names := func(from string, git effect.GitReach) {
		s.out.Files = []word.Files{{Dir: ".", From: from, Reach: effect.Reach{Git: git, Links: true}}}
	}
	switch {
	case name == "rev-parse" && len(u.Flags) > 0 && u.Only("--show-toplevel --git-dir --absolute-git-dir --git-common-dir --git-path") && len(u.Operands) == 0:
		s.printGitPath()
	case name == "rev-list" && u.Has("--count"):
		s.out = word.Unknown(word.Number)
	case name == "rev-parse" && u.Only("--short --abbrev-ref --verify -q --quiet") && u.Dashes < 0 && !slices.ContainsFunc(u.Words(), s.mayEcho),
		name == "merge-base", name == "branch" && u.Has("--show-current"), name == "symbolic-ref" && len(u.Operands) == 1,
		name == "describe" && u.Only("--tags --abbrev --always"), name == "rev-list" && u.Only("-NUM -n --max-count --reverse --first-parent --no-merges --max-parents"),
		name == "log" && u.Only("-NUM -n --max-count --format --pretty --reverse --no-merges --grep") && printsHashes(u.Values("--format --pretty")):
		s.out = word.Unknown(word.Name)
	case name == "ls-files" && u.Only("-z -m --modified -c --cached") && !climbs(u.Words()):
		names(s.Dir, effect.GitTracked)
		s.narrowListing()
	case name == "ls-files" && u.Has("--exclude-standard") && u.Only("-z -m --modified -c --cached -o --others --exclude-standard") && !climbs(u.Words()):
		names(s.Dir, effect.GitVisible)
		s.narrowListing()
	case name == "diff" && u.Has("--name-only") && u.Only("--name-only -z --cached --staged --diff-filter") && s.top() == s.Part().RealDir && !climbs(u.Words()[max(u.Dashes, 0):]) && s.repo() != nil:
		if names(s.Dir, effect.GitTracked); len(u.Operands) == 0 && !u.Has("--cached --staged") {
			s.out.Files[0].Reach.Git = effect.GitChanged
		}
	}
}

// printGitPath knows the places that rev-parse names, though it may print them relative.
func (s *Step) printGitPath() {
	repo, u := s.repo(), s.use
	switch flag := u.Flags[len(u.Flags)-1]; {
	case repo == nil || !u.Only(flag.Flag) || len(u.Values("--git-path")) > 1:
	case flag.Flag == "--show-toplevel":
		s.out = word.Of(repo.Top)
	case repo.Dir == "" || flag.Flag != "--absolute-git-dir" && s.Dir != repo.Top:
	case flag.Flag == "--absolute-git-dir" || flag.Flag == "--git-dir" && repo.Kind != gitdir.Main:
		s.out = word.Of(repo.Dir)
	case repo.Kind != gitdir.Main && flag.Flag == "--git-common-dir":
		s.out = word.Of(repo.Common)
	case repo.Kind != gitdir.Main:
	case flag.Flag != "--git-path":
		s.out = word.Of(".git")
	case flag.Value.Known() && !strings.HasPrefix(flag.Value.Text, "hooks"):
		s.out = word.Of(".git/" + flag.Value.Text)
	}
}

// mayEcho reports whether rev-parse could print a word back as the path or flag it is.
func (s *Step) mayEcho(w word.Word) bool {
	return w.Doubt == word.Any || strings.ContainsAny(w.Text, ": \n*?[") || strings.HasPrefix(w.Text, ".") || strings.HasPrefix(w.Text, "/") || s.exists(w.Text)
}

func printsHashes(formats []word.Word) bool {
	return len(formats) == 1 && wild.MatchAny("%H %h format:%H format:%h", formats[0].Text)
}

// narrowListing keeps the output of ls-files to the endings that its pathspecs name.
func (s *Step) narrowListing() {
	var include []string
	for _, spec := range s.use.Words() {
		ending, ok := strings.CutPrefix(spec.Text[max(strings.LastIndexByte(spec.Text, '*'), 0):], "*.")
		if !ok || strings.ContainsAny(ending, `/?[\`) {
			return
		}
		include = append(include, "*."+ending)
	}
	s.out.Files[0].Reach.Include = include
}
