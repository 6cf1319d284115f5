package instructions

import (
	"testing"

	"gatepost/workspace/fixture"
)

func scopeAt(w *fixture.World, top string) *Scope {
	return &Scope{Dirs: w.Dirs, Top: w.Path(top), Trusted: true, Foreign: true, Secret: func(string) bool { return false }}
}

func TestParents(t *testing.T) {
	w := fixture.New(t)
	w.Write("../.gatepost/commands/above.md", "above the repository")
	w.Write(".gatepost/commands/far.md", "root")
	w.Write(".gatepost/commands/near.md", "root")
	w.Write("apps/.claude/commands/near.md", "apps")
	w.Write("apps/.gatepost/commands/own.md", "apps")
	w.Write("apps/web/.claude/commands/own.md", "web")
	w.Write("~/.git/HEAD", "")
	w.Write("~/code/.gatepost/commands/home.md", "on the way to the home")
	for top, want := range map[string]string{
		"apps/web":    "far=root near=apps own=web ",
		".":           "far=root near=root ",
		"../loose":    "",
		"~/code/shop": "",
	} {
		got := ""
		for _, c := range loadResources(scopeAt(w, top)).Commands {
			got += c.Name + "=" + c.body + " "
		}
		if got != want {
			t.Errorf("in %s: %q, want %q", top, got, want)
		}
	}
}

func FuzzFrontmatter(f *testing.F) {
	for _, seed := range []string{"---\nname: a\ntools: [a, {b: c}]\n---\n$ARGUMENTS $1 $ARGUMENTS[0]$ARGUMENTS[$2]", "---\na: &a [*a]\ntools: *a\n---", "\n---\n- x\n: :\n---\n$", "---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{Skill, Command, Agent} {
			r, res := &resourceLoader{}, &Resource{Kind: kind, Name: "a"}
			if !r.parse(res, text) && len(r.set.Problems) == 0 {
				t.Error("refused without a reason")
			}
			for _, p := range r.set.Problems {
				if p.Line < 1 {
					t.Errorf("no line: %+v", p)
				}
			}
			res.fill(text)
		}
	})
}
