package trials

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/socket"
	"gatepost/rpc/wire"
)

// usage is what a server holds. The collector reports its live heap in whole
// megabytes, and the part of it that has pointers in bytes.
type usage struct{ Descriptors, LiveMB, ScannedBytes int }

// numbers returns what the pattern's group matches in a file.
func numbers(t *testing.T, file, pattern string) (found []int) {
	text, err := os.ReadFile(file)
	must(t, err)
	for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		n, _ := strconv.Atoi(string(m[1]))
		found = append(found, n)
	}
	return found
}

// Calls come as hooks send them, in ever new sessions and directories. Heap
// sizes mean little after a quick run, or with the race detector.
func TestALongLivedServerDoesNotGrow(t *testing.T) {
	t.Parallel()
	s := newSite(t, `{"permission": {"bash": {"date *": "deny"}}}`)
	trace := s.Base + "/gc.txt"
	editor := s.open(rpctest.Options{
		Command: s.serve([]string{"sh", "-c", `GODEBUG=gctrace=1,gcpacertrace=1 exec "$@" 2>"$0"`, trace}),
		Answer:  func(wire.Approval) wire.Answer { return wire.Answer{Choice: wire.AllowOnce} },
	})
	proc := fmt.Sprint("/proc/", editor.Process.Pid)
	run := func(from, to int) (now usage) {
		const callers = 4
		var wg sync.WaitGroup
		for first := range callers {
			wg.Go(func() {
				for n := from + first; n < to; n += callers {
					form, want := [...]string{"ls", "grep -rn", "git log --grep", "date", "touch"}[n%5], allow
					if n%50 == 0 {
						form = "rm"
					} else if form == "date" {
						want = deny
					}
					got, err := socket.Authorize(t.Context(), s.Dirs, &gate.Request{
						Caller: gate.Caller{Agent: "claude", Session: fmt.Sprint(n / 40), Cwd: s.Root}, CallID: fmt.Sprint(n),
						Calls: []policy.Call{shell(s.Path(fmt.Sprint("dir", n/100)), fmt.Sprint(form, " name", n))},
					})
					if !(answer{got.Decision.Decision, fmt.Sprint(form, got.Reason, err)}).is(t, want, "") {
						return
					}
				}
			})
		}
		wg.Wait()
		now.Descriptors = math.MaxInt
		for range 10 { // some are open only for a moment
			open, err := os.ReadDir(proc + "/fd")
			must(t, err)
			now.Descriptors = min(now.Descriptors, len(open))
			time.Sleep(20 * time.Millisecond)
		}
		lately := func(pattern string) int {
			all := numbers(t, trace, pattern)
			return slices.Min(all[max(0, len(all)-20):])
		}
		now.LiveMB, now.ScannedBytes = lately(`->(\d+) MB,`), lately(` for (\d+)\+\d+\+\d+ B work`)
		return now
	}
	warmUp, calls := size(200, 20_000), size(1000, 100_000)
	began := time.Now()
	warm := run(0, warmUp)
	last := run(warmUp, warmUp+calls)
	peak := numbers(t, proc+"/status", `VmHWM:\s*(\d+) kB`)[0]
	t.Logf("%d calls in %v: from %+v to %+v, at most %d KB resident", warmUp+calls, time.Since(began), warm, last, peak)
	heapGrew := last.LiveMB > warm.LiveMB+1 || last.ScannedBytes*10 > warm.ScannedBytes*12
	if last.Descriptors*10 > warm.Descriptors*12 || long() && (heapGrew || peak > 60_000) {
		t.Error("the server grew")
	}
}
