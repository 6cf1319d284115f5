package git_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/workspace/fixture"
	"gatepost/workspace/git"
)

func committed(t testing.TB) *fixture.World {
	w := fixture.New(t)
	w.Write("src/a", "a\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "first")
	return w
}

func plant(w *fixture.World, dir, head string) {
	w.Write(dir+"/HEAD", head)
	w.Write(dir+"/objects/x", "")
	w.Write(dir+"/refs/x", "")
}

func TestFindAgreesWithGit(t *testing.T) {
	w := committed(t)
	w.Git("worktree", "add", "-q", w.Path("~/tree"))
	w.Git("clone", "-q", ".", w.Path("~/lib"))
	w.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", w.Path("~/lib"), "deps/lib")
	plant(w, "bare", "ref: refs/heads/main\n")
	plant(w, "detached", strings.Repeat("a", 40)+" and more")
	plant(w, "lookalike", "a heading\n")
	plant(w, "bare/inner/.git", "broken\n")
	w.Write("half/HEAD", "ref: refs/heads/main\n")
	w.Write("borrower/HEAD", "ref: refs/heads/main\n")
	w.Write("borrower/commondir", "../bare\n")
	plant(w, "redirected/.git", "ref: refs/heads/main\n")
	w.Write("redirected/.git/commondir", "../../bare\n")
	w.Write("pointer/.git", "gitdir: ../bare\r\n")
	w.Write("claim/.git", "gitdir: ../.git/worktrees/tree\n")
	w.Link("linked/.git", "../bare")
	w.Link("~/twin/.git", "../tree/.git")
	w.Write("bare/worktrees/w/HEAD", "ref: refs/heads/main\n")
	w.Write("bare/worktrees/w/commondir", "../..\n")
	w.Write("bare/worktrees/w/gitdir", w.Path("forged/.git")+"\n")
	w.Write("forged/.git", "gitdir: ../bare/worktrees/w\n")
	for kind, dirs := range map[git.Kind][]string{
		git.Main:      {".", "src", ".git/refs", "lookalike", "half"},
		git.Worktree:  {"~/tree", "~/tree/src"},
		git.Submodule: {"deps/lib/src"},
		git.Foreign:   {"bare/refs", "bare/inner", "detached", "borrower", "redirected", "pointer", "claim", "linked", "~/twin", "forged"},
	} {
		for _, dir := range dirs {
			want := strings.TrimSpace(w.Git("-C", w.Path(dir), "rev-parse", "--absolute-git-dir"))
			if r := git.Find(w.Path(dir)); r == nil || r.Kind != kind || r.Dir != want {
				t.Errorf("%s: got %+v, want kind %d at %s", dir, r, kind, want)
			}
		}
	}
	if got := git.Find(w.Path("~/tree/src")).MainTop(); got != w.Root {
		t.Errorf("MainTop = %s", got)
	}
	if got := git.Worktrees(w.Root); !slices.Equal(got, []string{w.Path("~/tree")}) {
		t.Errorf("Worktrees = %v", got)
	}
	w.Write("~/tree/.git", "gitdir: nowhere")
	if r := git.Find(w.Path("~/tree")); r.Kind != git.Foreign || !r.Tracked("x") || r.Branch() != "" || !r.MayBeDefault("topic") || git.Worktrees(w.Root) != nil {
		t.Errorf("a broken .git file gave %+v", r)
	}
	if r := git.Find(w.Dirs.Home); r != nil && strings.HasPrefix(r.Top, w.Base) {
		t.Errorf("outside every repository: %+v", r)
	}
}

func TestIndexFormats(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		for _, version := range []string{"2", "3", "4"} {
			w := fixture.New(t)
			_ = os.RemoveAll(w.Path(".git"))
			w.Git("init", "-q", "--object-format", format)
			for _, name := range []string{"a.b", "a/b", "a/c/d", "a0", "é x", strings.Repeat("long/", 40) + "name", "m"} {
				w.Write(name, name)
			}
			w.Link("link", "m")
			w.Git("add", ".")
			w.Git("commit", "-qm", "first")
			if version != "2" {
				w.Write("intended", "")
				w.Git("add", "-N", "intended")
			}
			w.Git("update-index", "--index-version", version)
			w.Write("m", "M")
			w.Write("a/new", "")
			w.Write("a0", "a0")
			r := git.Find(w.Root)
			if got := strings.Join(slices.Collect(r.TrackedUnder(".")), "\x00") + "\x00"; got != w.Git("ls-files", "-z") {
				t.Errorf("%s v%s: listed %q", format, version, got)
			}
			got := fmt.Sprint(slices.Collect(r.TrackedUnder("a/")), r.Tracked("a/c"), r.Tracked("./a.b"), r.Tracked("a/new"), r.Tracked("lon"),
				r.Changed("m"), r.Changed("a/new"), r.Changed("a0"), r.Changed("link"), r.Changed("a/b"))
			if got != "[a/b a/c/d] true true false false true true false false false" {
				t.Errorf("%s v%s: %s", format, version, got)
			}
		}
	}
}

func TestChangeBehindTheSameTime(t *testing.T) {
	w := committed(t)
	past := time.Now().Add(-time.Hour)
	_ = os.Chtimes(w.Path("src/a"), past, past)
	w.Git("add", ".")
	_ = os.Chtimes(w.Write("src/b", "b\n"), past, past)
	_ = os.Rename(w.Path("src/b"), w.Path("src/a"))
	if !git.Find(w.Root).Changed("src/a") {
		t.Error("the change was missed")
	}
}

func TestUnsureMeansTracked(t *testing.T) {
	w := committed(t)
	whole, _ := os.ReadFile(w.Path(".git/index"))
	for size := range len(whole) {
		w.Write(".git/index", string(whole[:size]))
		if !git.Find(w.Root).Tracked("src/a") {
			t.Fatalf("cut at %d bytes, the index lost a file", size)
		}
	}
	w.Write(".git/index", string(whole))
	w.Git("sparse-checkout", "set", "--cone", "--sparse-index", "other")
	if r := git.Find(w.Root); !r.Tracked("src/a") || r.Tracked("b") {
		t.Error("a sparse index is misread")
	}
	w.Git("sparse-checkout", "disable")
	w.Git("update-index", "--split-index")
	if r := git.Find(w.Root); r.IndexKnown() || !r.Tracked("b") || !r.Changed("src/a") {
		t.Error("a split index is taken for complete")
	}
}

func TestConfigAgreesWithGit(t *testing.T) {
	w := fixture.New(t)
	w.Write(".git/config", "\ufeff; note\r\n[A] One = x y  # note\r\n[b \"S \\\" t\"]\n\ttwo = \" q;\\t\" r\\\n s\n[c.D]\nthree=\n[include]\npath = more\n")
	w.Write(".git/more", "[e]\nfour = last")
	var got string
	for _, s := range git.Find(w.Root).Config() {
		got += strings.Replace(s.Section+"."+s.Subsection+"."+s.Name, "..", ".", 1) + "=" + s.Value + "\n"
	}
	if want := w.Git("config", "--list", "--local", "--includes"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func BenchmarkFind(b *testing.B) {
	dir := committed(b).Path("src")
	for b.Loop() {
		git.Find(dir)
	}
}
