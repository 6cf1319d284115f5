package bench

import (
	"fmt"
	"testing"
	"time"

	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

// shadowRepository is the floor of other tools: `git add -A` into a repository of their own.
func shadowRepository(b *testing.B, w *fixture.World) floor {
	args := []string{"--git-dir", w.Path("~/shadow"), "--work-tree", w.Root}
	run(b, w.Command("git", append(args, "init", "-q")...), "")
	return floor{"git add -A", func(b *testing.B) time.Duration {
		_, took := run(b, w.Command("git", append(args, "add", "-A")...), "")
		return took
	}}
}

// BenchmarkUndo times the hooks around a call that changes one file, with and without saving.
func BenchmarkUndo(b *testing.B) {
	for _, files := range []int{500, 50_000, 300_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			w := project(b, files)
			settle(w.Write(w.Dirs.Settings(), `{"defaultPermission": "full"}`))
			off := *w
			off.Dirs.Home = w.Path("../other home")
			settle(w.Write(off.Dirs.Home+"/.config/gatepost/settings.json", `{"defaultPermission": "full", "undo": {"enabled": false}}`))

			// call makes a whole call, and returns the times of its two hooks.
			call := func(b *testing.B, w *fixture.World, command string) (before, after time.Duration) {
				pre, post := shellEvents(b, agent.Claude, command)
				before = allows(w, pre)(b)
				w.Write("notes.txt", fmt.Sprint(serial))
				serial-- // the same number, so that it is the same call
				return before, answers(w, post, "")(b)
			}
			hookBefore := func(w *fixture.World, command string) trial {
				return func(b *testing.B) time.Duration { before, _ := call(b, w, command); return before }
			}
			hookAfter := func(w *fixture.World, command string) trial {
				return func(b *testing.B) time.Duration { _, after := call(b, w, command); return after }
			}
			for name, command := range map[string]string{"a read": "head -n 1# README.md", "a named file": "echo x# > notes.txt"} {
				compare(b, "before "+name, noAim, floor{"without undo", hookBefore(&off, command)}, hookBefore(w, command))
				compare(b, "after "+name, noAim, floor{"without undo", hookAfter(&off, command)}, hookAfter(w, command))
			}

			const code = "perl script.pl x#"
			for range 5 { // a large project takes several calls to list
				call(b, w, code)
			}
			shadow := shadowRepository(b, w)
			compare(b, "before unreadable code", 0.5, shadow, hookBefore(w, code))
			compare(b, "after unreadable code", 0.5, shadow, hookAfter(w, code))
			compare(b, "undo and redo", noAim, shadow, func(b *testing.B) time.Duration {
				return prints(w, "Took back", fixture.Binary(b), "undo", "--yes")(b) + prints(w, "Redid", fixture.Binary(b), "redo", "--yes")(b)
			})
		})
	}
}
