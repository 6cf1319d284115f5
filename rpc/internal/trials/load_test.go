//go:build unix

package trials

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

func TestFourServersAndThirtyTwoAgents(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{}")
	nested, other := s.Path("nested"), s.Base+"/other"
	s.Git("init", "-q", other)
	roots := []string{s.Root, nested, other, s.Root}
	var windows []*rpctest.Client
	for i, root := range roots {
		s.Write(root+"/.gatepost/settings.json", fmt.Sprintf(`{"permission": {"bash": {"echo %d *": "deny"}}}`, i%3))
		s.Write(root+"/notes.txt", "text\n")
		// Each note says which window was asked, and about what.
		windows = append(windows, s.open(rpctest.Options{Roots: []string{root}, Trusted: new(true), Answer: func(a wire.Approval) wire.Answer {
			if strings.HasPrefix(a.Subject.Full, "git push") {
				return wire.Answer{Choice: wire.AllowOnce}
			}
			return wire.Answer{Choice: wire.RejectWithNote, Note: fmt.Sprintf("window %d saw %s.", i, a.Subject.Full)}
		}}))
	}
	forms := []string{"ls", "echo 0", "echo 1", "echo 2", "grep -rn", "git push origin", "rm notes.txt", "touch", "cat .env", "git log --grep"}
	const agents = 32
	each := size(10, 313)
	command := func(agent, n int) string { return fmt.Sprintf("%s a%dn%d", forms[(agent+n)%len(forms)], agent, n) }

	var serial [agents][]policy.Verdict
	seen := map[policy.Verdict]int{}
	for i := range agents {
		for n := range each {
			verdict := judged(windows[i%3], wire.MethodEvaluate, shell(roots[i%3], command(i, n))).verdict
			serial[i] = append(serial[i], verdict)
			seen[verdict]++
		}
	}
	if len(seen) != 3 || seen[""] > 0 {
		t.Fatalf("the serial run gave %v", seen)
	}

	began, asked := time.Now(), regexp.MustCompile(`window (\d) saw`)
	var wg sync.WaitGroup
	for i := range agents {
		wg.Go(func() {
			a, home := s.agent(fmt.Sprint("agent-", i)), ""
			a.cwd = roots[i%3]
			for n, want := range serial[i] {
				line, saying := command(i, n), ""
				if want == ask && strings.HasPrefix(line, "git push") {
					want, saying = allow, "The user allowed"
				} else if want == ask {
					want, saying = deny, " saw "+line+"."
				}
				got := a.call(bash("%s", line))
				if !got.is(t, want, saying) {
					return
				}
				if m := asked.FindStringSubmatch(got.text); m != nil {
					if roots[m[1][0]-'0'] != a.cwd || home != "" && home != m[1] {
						t.Errorf("%s in %s went to window %s, after %q", line, a.cwd, m[1], home)
					}
					home = m[1]
				}
				if i == 0 { // the two windows of one root take the focus in turn
					windows[n%2*3].Notify(wire.MethodDidFocus, nil)
				}
			}
		})
	}
	wg.Wait()
	t.Logf("%d calls (%v) in %v", agents*each, seen, time.Since(began))
	logged := s.decisions()
	for _, r := range logged {
		if !strings.Contains(r.Subject, " a"+strings.TrimPrefix(r.Session, "agent-")+"n") {
			t.Errorf("logged for another session: %+v", r)
		}
	}
	if len(logged) != agents*each {
		t.Errorf("%d of %d decisions were logged", len(logged), agents*each)
	}
}

func TestAFullSessionHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{}")
	editor, busy, other := s.open(rpctest.Options{}), s.agent("busy"), s.agent("other")
	median := func() time.Duration {
		var times []time.Duration
		for n := range size(5, 101) {
			began := time.Now()
			other.call(bash("ls %d", n)).is(t, allow, "")
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	idle := median()
	hooks, shown := busy.leavePending(editor, 100)
	busy.call(fetch(100)).is(t, deny, "100 approvals are pending")
	busy.call(bash("ls")).is(t, allow, "")
	beside := median()
	t.Logf("another session's call: %v alone, %v beside 100 pending", idle, beside)
	if long() && beside > 2*idle {
		t.Error("the other session was slowed")
	}
	more, alsoShown := other.leavePending(editor, 1)
	for _, approval := range append(shown, alsoShown...) {
		editor.Answer(approval, wire.AllowOnce)
	}
	for _, h := range append(hooks, more...) {
		h.answer().is(t, allow, "The user allowed")
	}
}

func TestAServerOutlivesEachInputPastALimit(t *testing.T) {
	t.Parallel()
	s := newSite(t, `{"defaultPermission": "full"}`)
	a, editor := s.agent("s"), s.open(rpctest.Options{Answer: func(a wire.Approval) wire.Answer {
		return wire.Answer{Choice: wire.RejectWithNote, Note: a.Reason}
	}})
	for name, command := range map[string]string{
		"message":       strings.Repeat("x", policy.MaxMessage),
		"command":       "echo " + strings.Repeat("x", policy.MaxCommand),
		"substitutions": "echo " + strings.Repeat("$(", 100_000) + strings.Repeat(")", 100_000),
		"braces":        "cat " + strings.Repeat("{a,b}", 40),
		"wrappers":      strings.Repeat("env ", 20) + "ls",
		"variables":     "x=ab; " + strings.Repeat("x=$x$x; ", 60) + "cat $x",
		"loops":         strings.Repeat("for x in 1 2 3 4 5 6 7 8; do ", 12) + "cat $x" + strings.Repeat("; done", 12),
	} {
		for way, got := range map[string]answer{
			"editor": judged(editor, wire.MethodAuthorize, shell(s.Root, command)), "hook": a.call(bash("%s", command)),
		} {
			says := func(text string) bool { return strings.Contains(got.text, text) }
			if got.verdict == allow || !says("limit") && !says("deeper than") && !says("the machine is busy") {
				t.Errorf("%s, from the %s: %.300s", name, way, got.text)
			}
		}
		judged(editor, wire.MethodEvaluate, shell(s.Root, "ls")).is(t, allow, "")
		a.call(bash("ls %s", name)).is(t, allow, "")
	}
}
