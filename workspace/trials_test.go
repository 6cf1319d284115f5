package workspace

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/fixture"
	"gatepost/workspace/settings"
)

const saverVariable = "GATEPOST_TEST_SAVER"

// TestMain doubles as a process that saves COUNT rules for NAME in FILE, and
// prints a line after each.
func TestMain(m *testing.M) {
	if os.Getenv(saverVariable) == "" {
		os.Exit(m.Run())
	}
	file, name := os.Args[1], os.Args[2]
	count, _ := strconv.Atoi(os.Args[3])
	for i := range count {
		if err := settings.Edit(file, settings.AddRules("", settings.Rule{Tool: "bash", Action: "deny", Command: fmt.Sprint(name, " ", i)})); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println("saved")
	}
}

func saver(w *fixture.World, name, count int) *exec.Cmd {
	self, _ := os.Executable()
	cmd := w.Command(self, w.Dirs.Settings(), strconv.Itoa(name), strconv.Itoa(count))
	cmd.Env = append(cmd.Env, saverVariable+"=1")
	return cmd
}

func rounds(short, long int) int {
	if os.Getenv("GATEPOST_TEST_LONG") != "" {
		return long
	}
	return short
}

// savedRules counts the rules in the file itself, with no last good version to help.
func savedRules(t *testing.T, w *fixture.World) int {
	text, err := file.ReadText(w.Dirs.Settings(), settings.MaxSize)
	must(t, err)
	s, _ := open(t, w, Options{ReadOnly: true}).Check(w.Dirs.Settings(), text)
	if len(s.Problems) > 0 || !strings.HasPrefix(text, "// mine") {
		t.Fatalf("the file is damaged: %v", s.Problems)
	}
	return len(s.Layers[0].Rules)
}

func TestSixteenProcessesLoseNoRule(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.Settings(), "// mine\n{}")
	each := rounds(5, 100)
	var wg sync.WaitGroup
	for name := range 16 {
		wg.Go(func() {
			if out, err := saver(w, name, each).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	wg.Wait()
	if got := savedRules(t, w); got != 16*each {
		t.Errorf("%d of %d rules were kept", got, 16*each)
	}
}

func TestKillsDuringASave(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.Settings(), "// mine\n{}")
	random, before := rand.New(rand.NewPCG(1, 2)), 0
	for name := range rounds(10, 200) {
		cmd := saver(w, name, 1000)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		lines, reported := bufio.NewScanner(out), 0
		for ; lines.Scan(); reported++ {
			if reported == 0 {
				time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
				must(t, cmd.Process.Kill())
			}
		}
		_ = cmd.Wait()
		after := savedRules(t, w)
		if kept := after - before; reported == 0 || kept < reported || kept > reported+1 {
			t.Fatalf("%d saves were reported and %d kept", reported, kept)
		}
		before = after
	}
	if entries, _ := os.ReadDir(w.Dirs.Config); len(entries) > 3 {
		t.Errorf("files pile up: %v", entries)
	}
}

func TestADenyNeverLapsesDuringSaves(t *testing.T) {
	version := func(i int) string { return denyRm + strings.Repeat("\n", i%2) }
	for name, save := range map[string]func(t *testing.T, w *fixture.World, i int){
		"rename over": func(t *testing.T, w *fixture.World, i int) {
			must(t, os.Rename(w.Write(".gatepost/new", version(i)), w.Path(project)))
		},
		"rename away, then write": func(t *testing.T, w *fixture.World, i int) {
			must(t, os.Rename(w.Path(project), w.Path(project+"~")))
			time.Sleep(time.Millisecond)
			w.Write(project, version(i))
		},
		"in place": func(_ *testing.T, w *fixture.World, i int) { w.Write(project, version(i)) },
		"branch switch": func(_ *testing.T, w *fixture.World, i int) {
			w.Git("checkout", "-q", []string{"main", "other"}[i%2])
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			for i, branch := range []string{"main", "other"} {
				w.Git("checkout", "-q", "-B", branch)
				w.Write(project, version(i))
				w.Git("add", ".")
				w.Git("commit", "-q", "-m", branch)
			}
			server := open(t, w, Options{})
			server.At(w.Root)
			var done atomic.Bool
			var wg sync.WaitGroup
			defer wg.Wait()
			defer done.Store(true)
			for _, look := range []func() *Workspace{
				func() *Workspace { server.Invalidate(); return server },
				func() *Workspace { return open(t, w, Options{}) },
			} {
				wg.Go(func() {
					for ; !done.Load(); time.Sleep(100 * time.Microsecond) {
						if v := look().At(w.Root); !denies(v) {
							t.Errorf("the deny lapsed: %+v", v.Settings)
							return
						}
					}
				})
			}
			for i := range rounds(20, 500) {
				save(t, w, i)
				time.Sleep(time.Millisecond)
			}
		})
	}
}
