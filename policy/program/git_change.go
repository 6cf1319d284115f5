package program

import (
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/word"
	"gatepost/workspace/file"
	"gatepost/workspace/patch"
)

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
	rel, inside := file.Rel(repo.Top, filepath.Join(s.Part().RealDir, w.Text))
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
		for _, entry := range files {
			real := s.Path(entry, effect.Read, nil)
			text, err := file.ReadText(real, 32<<20)
			texts = append(texts, word.Of(text))
			if err != nil || s.Trace.Written(real) {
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
