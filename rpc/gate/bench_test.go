package gate_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/authority"
	"gatepost/rpc/gate"
	"gatepost/rpc/session"
	"gatepost/workspace"
	"gatepost/workspace/home"
)

// TestMain lets the test binary time one call in a new process, as a hook makes it.
func TestMain(m *testing.M) {
	what := os.Getenv("TIME_ONE_CALL")
	if what == "" {
		os.Exit(m.Run())
	}
	dirs, _ := home.FromEnv()
	cwd, _ := os.Getwd()
	call := policy.Call{Tool: policy.Read, Input: policy.Input{Path: fmt.Sprint(os.Getpid())}, Cwd: cwd}
	began := time.Now()
	if what == "gate" {
		caller := gate.Caller{Agent: "codex", Session: "s1", Cwd: cwd, Process: authority.Caller()}
		gate.New(gate.Options{Dirs: dirs}).Authorize(context.Background(), &gate.Request{Caller: caller, Calls: []policy.Call{call}})
	} else {
		ws, _ := workspace.Open(workspace.Options{Dirs: dirs, Roots: []string{cwd}})
		ws.At(cwd)
		policy.New(ws).Evaluate(&call, nil)
	}
	fmt.Print(time.Since(began).Microseconds())
}

// BenchmarkFirstCall reports the median cost of a process's first allowed
// call, beside its floor: the policy's verdict alone.
func BenchmarkFirstCall(b *testing.B) {
	for _, old := range []int{0, 10_000} {
		b.Run(fmt.Sprint(old, "-old-sessions"), func(b *testing.B) {
			d := noEditor(b, "")
			for i := range old {
				d.Write(filepath.Join(d.Dirs.State, "sessions", session.Key("codex", strconv.Itoa(i))+".json"), `{"version":1}`)
			}
			times := map[string][]int{}
			for b.Loop() {
				for _, what := range []string{"gate", "policy"} {
					cmd := d.Command(os.Args[0])
					cmd.Env = append(cmd.Env, "TIME_ONE_CALL="+what)
					out, err := cmd.Output()
					d.must(err)
					micros, err := strconv.Atoi(string(out))
					d.must(err)
					times[what] = append(times[what], micros)
				}
			}
			for what, micros := range times {
				slices.Sort(micros)
				b.ReportMetric(float64(micros[len(micros)/2]), what+"-µs")
			}
		})
	}
}

// BenchmarkLaterCall is an allowed call in a running server.
func BenchmarkLaterCall(b *testing.B) {
	d := withEditor(b, "")
	for i := 0; b.Loop(); i++ {
		d.gets(d.call(policy.Read, policy.Input{Path: strconv.Itoa(i)}), allow, "")
	}
}
