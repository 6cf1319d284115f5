package program

import (
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/wild"
	"gatepost/policy/word"
	"gatepost/workspace/git"
)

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

// pushesFeature reports whether a push updates only branches other than the default one.
func pushesFeature(repo *git.Repo, words []word.Word, current string) bool {
	targets := []string{current}
	if len(words) > 1 {
		targets = nil
		for _, refspec := range words[1:] {
			targets = append(targets, refspec.Text[strings.IndexByte(refspec.Text, ':')+1:])
		}
	}
	// Configuration can send a branch somewhere other than its own name.
	redirected := slices.ContainsFunc(append(git.UserConfig(), repo.Config()...), func(c git.Setting) bool {
		return c.Section == "remote" && (c.Name == "push" || c.Name == "mirror") ||
			c.Section == "push" && c.Name == "default" && c.Value != "simple" && c.Value != "current"
	})
	return !redirected && !slices.ContainsFunc(targets, func(branch string) bool {
		if branch == "HEAD" || branch == "@" {
			branch = current
		}
		branch = strings.TrimPrefix(strings.TrimPrefix(branch, "refs/"), "heads/")
		return branch == "" || repo.MayBeDefault(branch) || wild.MatchAny("main master trunk tag tags/* v?.* v??.*", branch) || strings.Contains(branch, "*")
	})
}
