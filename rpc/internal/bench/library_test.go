package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/workspace/instructions"
)

// BenchmarkLoad times the loading of instruction files and skills.
func BenchmarkLoad(b *testing.B) {
	w := project(b, 0)
	ws := openProject(b, w)
	lib := instructions.NewLibrary(ws, policy.New(ws).Hidden)
	reading := func(files []string) floor {
		return floor{"reading the files", func(b *testing.B) time.Duration {
			return timed(func() {
				for _, file := range files {
					if _, err := os.ReadFile(file); err != nil {
						b.Fatal(err)
					}
				}
			})
		}}
	}

	dir, chain := w.Root, []string{}
	for range 10 {
		dir = filepath.Join(dir, "sub")
		chain = append(chain, w.Write(filepath.Join(dir, "AGENTS.md"), strings.Repeat("Keep functions short.\n", 100)))
	}
	compare(b, "instructions 10 folders deep", noAim, reading(chain), func(b *testing.B) time.Duration {
		var set *instructions.Set
		took := timed(func() { set = lib.Instructions(dir) })
		if len(set.Sources) != len(chain) {
			b.Fatalf("%d files, with problems %v", len(set.Sources), set.Problems)
		}
		return took
	})

	var skills []string
	for i := range 100 {
		text := fmt.Sprintf("---\nname: s%02d\ndescription: Does one thing\nallowed-tools: Read, Bash(make:*)\n---\n", i)
		skills = append(skills, w.Write(fmt.Sprintf(".claude/skills/s%02d/SKILL.md", i), text+strings.Repeat("One step.\n", 200)))
	}
	compare(b, "100 skills", noAim, reading(skills), func(b *testing.B) time.Duration {
		var set *instructions.Resources
		took := timed(func() { set = lib.Resources(w.Root) })
		if len(set.Skills) != len(skills) {
			b.Fatalf("%d skills, with problems %v", len(set.Skills), set.Problems)
		}
		return took
	})
}
