package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/wire"
)

// residentMB is zero where there is no /proc.
func (e editor) residentMB() (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(rest, &mb)
	return mb / 1024
}

// BenchmarkEvaluate times a round trip beside that of a request that does nothing.
func BenchmarkEvaluate(b *testing.B) {
	e := trusted(b)
	time.Sleep(time.Second)
	idle := e.residentMB()
	b.Run("floor", func(b *testing.B) {
		for b.Loop() {
			e.Call(wire.MethodPending, nil, nil)
		}
		b.ReportMetric(idle, "idle-MB")
	})
	b.Run("evaluate", func(b *testing.B) {
		call := shell("git status && go test ./... | tail -n 20")
		for b.Loop() {
			e.Call(wire.MethodEvaluate, call, nil)
		}
		b.ReportMetric(e.residentMB(), "MB")
	})
}

// BenchmarkSaveToVerdict times a save until the verdict has changed, and until
// the client has been told, which includes the watcher's debounce.
func BenchmarkSaveToVerdict(b *testing.B) {
	e := trusted(b)
	var untilVerdict time.Duration
	for i := 0; b.Loop(); i++ {
		want := [...]policy.Verdict{policy.Deny, policy.Ask}[i%2]
		saved := time.Now()
		e.save(userSettings, `{"permission": {"bash": {"ls *": "`+string(want)+`"}}}`)
		for e.verdict(shell("ls")) != want {
			time.Sleep(time.Millisecond)
		}
		untilVerdict += time.Since(saved)
		e.Next(wire.MethodDidReload, nil)
	}
	b.ReportMetric(untilVerdict.Seconds()*1000/float64(b.N), "ms-to-verdict")
}
