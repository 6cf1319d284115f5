//go:build unix

package trials

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
	"gatepost/workspace/state"
)

const allow, ask, deny = policy.Allow, policy.Ask, policy.Deny

func long() bool { return os.Getenv("GATEPOST_TEST_LONG") != "" }

func size(quick, full int) int {
	if long() {
		return full
	}
	return quick
}

// within reports how long something took, which only a long run can fail on.
func within(t *testing.T, limit time.Duration, what string, began time.Time) {
	t.Helper()
	took := time.Since(began)
	t.Logf("%s: %v", what, took.Round(time.Millisecond))
	if long() && took > limit {
		t.Errorf("%s took more than %v", what, limit)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a trusted project.
type site struct {
	*fixture.World
	t      *testing.T
	binary string
}

func newSite(t *testing.T, settings string) *site {
	s := &site{fixture.New(t), t, fixture.Binary(t)}
	s.WriteSmartSettings(settings)
	if r := s.Run("", "trust"); r.Code != 0 {
		t.Fatalf("%+v", r)
	}
	return s
}

func (s *site) open(opts rpctest.Options) *rpctest.Client {
	s.t.Helper()
	return rpctest.Start(s.t, s.World, opts)
}

// confined returns the words that run a command after setUp, a line of sh, in
// user and mount namespaces of its own. It skips the test where setUp cannot run.
func (s *site) confined(setUp string) []string {
	s.t.Helper()
	words := []string{"unshare", "--map-root-user", "--mount", "sh", "-ec", setUp + "\nexec \"$@\"", "sh"}
	if out, err := s.Command(words[0], append(words[1:], "true")...).CombinedOutput(); err != nil {
		s.t.Skipf("cannot set up the fault here: %v: %s", err, out)
	}
	return words[:len(words):len(words)]
}

func (s *site) serve(wrapper []string) []string { return append(wrapper, s.binary, "serve") }

// decisions returns the log's final verdicts.
func (s *site) decisions() (found []state.Record) {
	records, err := (&state.LogReader{Dirs: s.Dirs}).Newest(1 << 30)
	must(s.t, err)
	for _, r := range records {
		if r.Event == state.EventDecided {
			found = append(found, r)
		}
	}
	return found
}

// use is a tool call as Claude Code describes it.
type use struct {
	Name  string            `json:"tool_name"`
	Input map[string]string `json:"tool_input"`
}

func bash(format string, args ...any) use {
	return use{"Bash", map[string]string{"command": fmt.Sprintf(format, args...)}}
}

func write(path string) use {
	return use{"Write", map[string]string{"file_path": path, "content": "x"}}
}

// fetch asks in every mode but full, plan included.
func fetch(n int) use {
	return use{"WebFetch", map[string]string{"url": fmt.Sprint("https://example.com/", n)}}
}

func shell(cwd, command string) policy.Call {
	return policy.Call{Tool: policy.Shell, Cwd: cwd, Input: policy.Input{Command: command}}
}

// caller is a session whose calls go through the real hook, from any goroutine.
type caller struct {
	*site
	session, cwd string
	wrapper      []string
}

func (s *site) agent(session string) caller { return caller{site: s, session: session, cwd: s.Root} }

// hook is one running hook process.
type hook struct {
	*exec.Cmd
	out, errs bytes.Buffer
	err       error
	giveUp    *time.Timer
}

// answer is what the agent makes of its hook. With no verdict, it runs the call.
type answer struct {
	verdict policy.Verdict
	text    string
}

var callIDs atomic.Int64

func (a caller) start(u use) *hook {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": a.session, "cwd": a.cwd,
		"tool_use_id": fmt.Sprint(callIDs.Add(1)), "tool_name": u.Name, "tool_input": u.Input,
	})
	words := append(a.wrapper, a.binary, "hook", "claude")
	h := &hook{Cmd: a.Command(words[0], words[1:]...)}
	h.Stdin, h.Stdout, h.Stderr = bytes.NewReader(payload), &h.out, &h.errs
	h.err = h.Start()
	if h.err == nil {
		h.giveUp = time.AfterFunc(2*fixture.Patience, func() { _ = h.Process.Kill() })
	}
	return h
}

func (h *hook) answer() answer {
	var reply struct {
		Specific struct {
			Verdict policy.Verdict `json:"permissionDecision"`
		} `json:"hookSpecificOutput"`
	}
	if h.err == nil {
		h.err = h.Wait()
		h.giveUp.Stop()
	}
	if h.err == nil {
		h.err = json.Unmarshal(h.out.Bytes(), &reply)
	}
	return answer{reply.Specific.Verdict, fmt.Sprint(&h.out, &h.errs, h.err)}
}

func (a caller) call(u use) answer { return a.start(u).answer() }

func (a answer) is(t *testing.T, want policy.Verdict, saying string) bool {
	t.Helper()
	ok := a.verdict == want && strings.Contains(a.text, saying)
	if !ok {
		t.Errorf("want %s saying %q, got %.600s", want, saying, a.text)
	}
	return ok
}

// leavePending starts n calls that ask, and returns once the editor shows them all.
func (a caller) leavePending(editor *rpctest.Client, n int) (hooks []*hook, shown []wire.Approval) {
	a.t.Helper()
	for i := range n {
		hooks, shown = append(hooks, a.start(fetch(i))), append(shown, editor.Approval())
	}
	return hooks, shown
}

// judged makes a request that returns a decision, from any goroutine.
func judged(editor *rpctest.Client, method string, call policy.Call) answer {
	var d policy.Decision
	if err := editor.Try(context.Background(), method, call, &d); err != nil {
		return answer{text: err.Error()}
	}
	return answer{d.Decision, fmt.Sprint(d.Decision, " ", d.Rule, ": ", d.Reason)}
}

func sayYes(editor *rpctest.Client, approval wire.Approval) error {
	return editor.Try(context.Background(), wire.MethodAnswer, wire.Answer{ID: approval.ID, Choice: wire.AllowOnce}, nil)
}
