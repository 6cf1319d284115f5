//go:build unix

package preview_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
	"gatepost/workspace/preview"
)

// project has two commits, of which origin has both and one more, and unsaved work.
func project(t *testing.T) *fixture.World {
	fixture.Need(t, "/usr/bin/git")
	w := fixture.New(t)
	t.Setenv("HOME", w.Dirs.Home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, name := range []string{"src/kept", "src/changed", "staged"} {
		w.Write(name, "one\n")
	}
	w.Write(".gitignore", "*.log\n")
	w.Git("add", ".")
	for _, subject := range []string{"first", "second", "theirs"} {
		w.Git("commit", "-q", "--allow-empty", "-m", subject)
	}
	w.Git("init", "-q", "--bare", w.Path("~/remote"))
	w.Git("remote", "add", "origin", w.Path("~/remote"))
	w.Git("push", "-qu", "origin", "main")
	w.Git("reset", "-q", "HEAD~")
	w.Write("staged", "two\n")
	w.Git("add", "staged")
	w.Write("src/changed", "one\ntwo\n")
	w.Write("src/kept", "one\n")
	w.Write("src/new", "new\n")
	w.Write("out/a.log", "")
	w.Link("link", "src")
	return w
}

func blast(t *testing.T, w *fixture.World, line string) string {
	impact, ok := preview.Blast(t.Context(), w.Root, strings.Fields(line))
	if !ok {
		return "none"
	}
	text := strings.Join(append([]string{impact.Title}, impact.Lines...), "|")
	for _, commit := range strings.Fields(w.Git("rev-list", "--all", "--abbrev-commit")) {
		text = strings.ReplaceAll(text, commit+" ", "")
	}
	return text + map[bool]string{true: "|partial"}[impact.Partial]
}

func TestBlast(t *testing.T) {
	w := project(t)
	status := w.Git("status", "--porcelain", "--ignored", "-uall")
	const lastFetch = "|This is as of the last fetch; the remote may have more."
	for line, want := range map[string]string{
		"rm -rf src gone": "Deletes 3 files and 1 folder (16 bytes)|src: a folder with 3 files (16 bytes)|  src/changed|  src/kept|  src/new|" +
			"gone: does not exist|Git cannot restore 2 files:|  src/changed|  src/new",
		"rm link/kept src/kept":             "Deletes 1 file (4 bytes)|link/kept: 4 bytes|src/kept: counted above|Git can restore every file.",
		"rm -r link":                        "Deletes 1 file (3 bytes)|link: a link to src, which stays|Git cannot restore any of this.",
		"rm src":                            "Deletes nothing|src: a folder, which stays without -r",
		"rm --odd src":                      "none",
		"find src -name k* -print -delete":  "Deletes 1 file (4 bytes)|src/kept|Git can restore every file.",
		"find . -name -delete":              "none",
		"find . -fprint listing -delete":    "none",
		"git clean -fd -e link":             "Deletes 1 file (4 bytes)|src/new|Git cannot restore any of this.",
		"git clean -fdX":                    "Deletes 1 file and 1 folder (0 bytes)|out/: 1 file (0 bytes)|Git cannot restore any of this.",
		"git clean -f --no-dry-run":         "none",
		"git reset --hard":                  "Discards changes in 2 files|src/changed (+1 -0)|staged (+1 -1)",
		"git reset --hard HEAD~":            "Discards changes in 2 files and drops 1 commit|src/changed (+1 -0)|staged (+1 -1)|Commits that leave this branch:|  second",
		"git reset --hard nothing":          "none",
		"git -C src restore .":              "Discards changes in 1 file|src/changed (+1 -0)",
		"git restore -SW staged":            "Discards changes in 1 file|staged (+1 -1)",
		"git restore --staged staged":       "none",
		"git checkout -- staged":            "Discards no changes",
		"git checkout HEAD -- staged":       "Discards changes in 1 file|staged (+1 -1)",
		"git checkout .":                    "Discards changes in 1 file|src/changed (+1 -0)",
		"git checkout main":                 "none",
		"git checkout elsewhere":            "none",
		"git push --force-with-lease":       "Drops 1 commit from the remote|origin/main loses:|  theirs" + lastFetch,
		"git push origin +HEAD~:main":       "Drops 2 commits from the remote|origin/main loses:|  theirs|  second" + lastFetch,
		"git push -f origin main:unfetched": "none",
		"git push origin main":              "none",
	} {
		if got := blast(t, w, line); got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
	if got := blast(t, w, "rm -rf src .git"); !strings.HasSuffix(got, "Git cannot restore any of this.") {
		t.Errorf("with the repository gone: %s", got)
	}
	if now := w.Git("status", "--porcelain", "--ignored", "-uall"); now != status {
		t.Errorf("the probes changed the project:\n%s", now)
	}
}

func TestProbesRunNoConfiguredProgram(t *testing.T) {
	w := project(t)
	program := w.Write("~/bin/git", "#!/bin/sh\ntouch '"+w.Path("~/ran")+"'\ncat\n")
	w.Write(".git/info/attributes", "* filter=f diff=d\n")
	w.Link(".git/hooks/post-index-change", program)
	w.Write(".git/more", "[filter \"f\"]\nclean = "+program+"\nprocess = "+program+"\nrequired\n")
	w.Git("config", "includeIf.onbranch:main.path", "more")
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.d.textconv", "diff.d.command", "gpg.program"} {
		w.Git("config", key, program)
	}
	t.Setenv("PATH", w.Path("~/bin")+":"+os.Getenv("PATH"))
	t.Setenv("GIT_EXTERNAL_DIFF", program)
	index, _ := os.ReadFile(w.Path(".git/index"))
	for _, line := range []string{"git reset --hard HEAD~", "git restore .", "git checkout .", "git clean -fdx", "git push -f"} {
		if _, ok := preview.Blast(t.Context(), w.Root, strings.Fields(line)); !ok {
			t.Errorf("%s has no preview", line)
		}
		if os.Remove(w.Path("~/ran")) == nil {
			t.Errorf("%s ran the repository's program", line)
		}
	}
	if now, _ := os.ReadFile(w.Path(".git/index")); string(now) != string(index) {
		t.Error("the index was rewritten")
	}
}

func TestLongWalkIsPartial(t *testing.T) {
	w := project(t)
	for i := range 5001 {
		w.Write(fmt.Sprint("big/", i), "")
	}
	if got := blast(t, w, "rm -r big"); !strings.HasPrefix(got, "Deletes at least ") || !strings.HasSuffix(got, "|partial") {
		t.Error(got)
	}
}
