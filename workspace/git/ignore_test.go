package git_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
	"gatepost/workspace/git"
)

func world(t *testing.T) *fixture.World {
	w := fixture.New(t)
	t.Setenv("HOME", w.Dirs.Home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return w
}

func TestAgreesWithGit(t *testing.T) {
	w := world(t)
	var paths []string
	for _, dir := range []string{"", "a/", "b/", "a/b/", "a/b/a/", "ab/a/", "B/"} {
		for _, name := range []string{"x", "ax", "x.o", "a.O", "#x", "!x", "x ", "[a]", "é", "1-"} {
			w.Write(dir+name, "")
			paths = append(paths, dir+name)
		}
		if dir != "" {
			paths = append(paths, strings.TrimSuffix(dir, "/"))
		}
	}
	globs := []string{
		"a", "b", "B", "x", "ab", "*", "*", "**", "**", "***", "?", "??", "a*", "*x", "*.o", "*a*", "*.[oa]", "[a-b]", "[!a]", "[^x]*",
		"[]a]", "[a", `\[a]`, `\#x`, `\!x`, "#x", `x\ `, "x  ", `x\`, "[[:digit:]]-", "[[:alpha:]]", "[[:no:]]", "1[a-]", "[a/b]", "é", "",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	ignored := 0
	for round := range 200 {
		var all strings.Builder
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "~/.config/git/ignore"} {
			text := pick("", "", "\ufeff")
			for range random.IntN(4) {
				text += pick("", "", "!") + pick("", "", "/") + pick(globs...)
				for range random.IntN(3) {
					text += "/" + pick(globs...)
				}
				text += pick("", "", "/") + pick("\n", "\n", "\r\n")
			}
			w.Write(file, text)
			all.WriteString("== " + file + "\n" + text)
		}
		cmd := w.Command("git", "check-ignore", "--no-index", "-z", "--stdin")
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
		out, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
		want, m := strings.Split(string(out), "\x00"), git.NewIgnores(w.Root, ".gitignore")
		ignored += len(want) - 1
		for _, path := range paths {
			info, _ := os.Lstat(w.Path(path))
			if got := m.Ignored(w.Path(path), info.IsDir()); got != slices.Contains(want, path) {
				t.Fatalf("round %d: Ignored(%q) = %v, unlike git, with\n%s", round, path, got, &all)
			}
		}
	}
	if ignored < 1000 {
		t.Errorf("git ignored only %d paths: the comparison says little", ignored)
	}
}

func TestSources(t *testing.T) {
	byGit, search := []string{".gitignore"}, []string{".gitignore", ".ignore"}
	for _, c := range []struct {
		name  string
		names []string
		setup func(*fixture.World)
		path  string
		want  bool
	}{
		{"a later name outranks a deeper file", search, func(w *fixture.World) { w.Write(".ignore", "!k"); w.Write("a/.gitignore", "k") }, "a/k", false},
		{"a name that is not given", byGit, func(w *fixture.World) { w.Write(".ignore", "k") }, "k", false},
		{"excludes come only with .gitignore", search[1:], func(w *fixture.World) { w.Write(".git/info/exclude", "k") }, "k", false},
		{"a nested repository starts afresh", byGit, func(w *fixture.World) { w.Write(".gitignore", "k"); w.Git("init", "-q", "sub") }, "sub/k", false},
		{"an ignored nested repository", byGit, func(w *fixture.World) { w.Write(".gitignore", "sub"); w.Git("init", "-q", "sub") }, "sub/k", true},
		{"a linked .gitignore", byGit, func(w *fixture.World) { w.Write("rules", "k"); w.Link(".gitignore", "rules") }, "k", false},
		{"UTF-16 means nothing to git", byGit, func(w *fixture.World) { w.Write(".gitignore", "\xff\xfek\x00\n\x00") }, "k", false},
		{"an oversize file may hold an exception", byGit, func(w *fixture.World) {
			w.Write(".gitignore", "k")
			w.Write("a/.gitignore", strings.Repeat("#\n", 3<<20))
		}, "a/k", false},
		{"an exception with braces", search, func(w *fixture.World) { w.Write(".gitignore", "k\n!{k,l}") }, "k", false},
		{"core.excludesFile", byGit, func(w *fixture.World) {
			w.Write("~/.gitconfig", "[Core]\n\texcludesFile = \"~/my rules\" # note\n")
			w.Write("~/my rules", "k")
		}, "k", true},
		{"a conditional excludes file", byGit, func(w *fixture.World) {
			w.Write("~/.gitconfig", "[includeIf \"gitdir:/nowhere/\"]\npath = more\n")
			w.Write("~/more", "[core]\nexcludesfile = ~/rules\n")
			w.Write("~/rules", "k")
		}, "k", false},
		{"core.ignoreCase", byGit, func(w *fixture.World) { w.Git("config", "core.ignorecase", "true"); w.Write(".gitignore", "K") }, "k", true},
		{"many stars", byGit, func(w *fixture.World) { w.Write(".gitignore", strings.Repeat("**/*a*a*/", 40)+"b") }, strings.Repeat("aaaaaaaa/", 90) + "c", false},
		{"outside", byGit, func(w *fixture.World) { w.Write(".gitignore", "*") }, "~/k", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := world(t)
			c.setup(w)
			if got := git.NewIgnores(w.Root, c.names...).Ignored(w.Path(c.path), false); got != c.want {
				t.Errorf("Ignored = %v", got)
			}
		})
	}
}
