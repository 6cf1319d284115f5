package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/agent"
	"gatepost/workspace/fixture"
)

// request times a request for a verdict.
func request(b *testing.B, c *rpctest.Client, method string, call *policy.Call, want policy.Verdict) time.Duration {
	var d policy.Decision
	took := timed(func() { c.Call(method, call, &d) })
	if d.Decision != want {
		b.Fatalf("want %s, got %s: %s", want, d.Decision, d.Reason)
	}
	return took
}

// startUp is the trial of a new server, up to its first verdict.
func startUp(w *fixture.World) trial {
	return func(b *testing.B) time.Duration {
		var c *rpctest.Client
		took := timed(func() { c = rpctest.Start(b, w, rpctest.Options{Trusted: new(true)}) })
		defer c.Close()
		return took + request(b, c, wire.MethodEvaluate, shell(w, typical), policy.Allow)
	}
}

// memory makes a row of a field of a process's status. aim is in MB.
func memory(b *testing.B, process *os.Process, field string, aim float64) {
	mb := procKB(fmt.Sprint(process.Pid, "/status"), field) * 1024 / 1e6
	if mb == 0 {
		b.Skip("there is no /proc")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(mb, "MB")
	row(b, digits(mb)+" MB", "", "", verdict(mb, aim, " MB"))
}

// once runs a measurement that needs no repeating.
func once(b *testing.B, name string, measure func(b *testing.B)) {
	done := false
	b.Run(name, func(b *testing.B) {
		if !done {
			done = true
			measure(b)
		}
	})
}

func idleMemory(b *testing.B, w *fixture.World) {
	once(b, "idle memory", func(b *testing.B) {
		c := editor(b, w)
		time.Sleep(2 * time.Second) // for the work that it starts in the background
		memory(b, c.Process, "VmRSS", 30)
	})
}

// BenchmarkServer times `gatepost serve` as an editor sees it.
func BenchmarkServer(b *testing.B) {
	empty, w := emptyProgram(b), project(b, 0)
	compare(b, "from start to the first verdict", noAim, empty, startUp(w))
	idleMemory(b, w)
	b.Run("50000 files", func(b *testing.B) {
		large := project(b, 50_000)
		compare(b, "from start to the first verdict", 2, floor{"small project", startUp(w)}, startUp(large))
		idleMemory(b, large)
	})

	c := editor(b, w)
	nothing := floor{"a request that does nothing", func(*testing.B) time.Duration {
		return timed(func() { c.Call(wire.MethodPending, nil, nil) })
	}}
	for _, method := range []string{wire.MethodEvaluate, wire.MethodAuthorize} {
		compare(b, strings.TrimPrefix(method, "gatepost/"), noAim, nothing, func(b *testing.B) time.Duration {
			serial++
			return request(b, c, method, shell(w, fmt.Sprint(typical, serial)), policy.Allow)
		})
	}
	long := shell(w, "cat > notes.txt <<'END'\n"+strings.Repeat("A line of notes.\n", 50_000)+"END\n")
	compare(b, "evaluate 850 kB", noAim, nothing, func(b *testing.B) time.Duration {
		return request(b, c, wire.MethodEvaluate, long, policy.Allow)
	})
	compare(b, "from a hook's start to the approval", noAim, empty, func(b *testing.B) time.Duration { return approve(b, w, c) })

	const debounce = 80 * time.Millisecond
	saves := 0
	compare(b, "from a save to the reload and a new verdict", 1.25,
		floor{"the debounce", func(*testing.B) time.Duration { return debounce }},
		func(b *testing.B) time.Duration {
			saves++
			want := [...]policy.Verdict{policy.Ask, policy.Deny}[saves%2]
			draft := w.Write("~/draft.json", `{"permission": {"bash": {"ls *": "`+string(want)+`"}}}`)
			c.Drain(wire.MethodDidReload)
			return timed(func() {
				must(b, os.Rename(draft, w.Dirs.Settings()))
				c.Next(wire.MethodDidReload, nil)
			}) + request(b, c, wire.MethodEvaluate, shell(w, "ls"), want)
		})
}

// editor opens a window on the project, and proves that hooks reach it.
func editor(b *testing.B, w *fixture.World) *rpctest.Client {
	c := rpctest.Start(b, w, rpctest.Options{Trusted: new(true)})
	approve(b, w, c)
	return c
}

// approve takes a hook through an approval, and returns how long that took to reach the window.
func approve(b *testing.B, w *fixture.World, c *rpctest.Client) time.Duration {
	push, _ := shellEvents(b, agent.Claude, "git push --force origin topic-#")
	var output strings.Builder
	var approval wire.Approval
	cmd := w.Command(fixture.Binary(b), "hook", push.agent)
	cmd.Stdin, cmd.Stdout = strings.NewReader(push.next(w)), &output
	took := timed(func() {
		must(b, cmd.Start())
		approval = c.Approval()
	})
	c.Answer(approval, wire.AllowOnce)
	must(b, cmd.Wait())
	expect(b, output.String(), `"allow"`)
	return took
}
