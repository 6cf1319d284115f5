//go:build unix

package trials

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

const denyDate = `{"permission": {"bash": {"date *": "deny"}}}`

func (s *site) sockets() []string {
	found, err := filepath.Glob(filepath.Join(s.Dirs.State, "windows", "*", "s"))
	must(s.t, err)
	return found
}

// decidesAlone checks the three verdicts of a hook that no window answers.
func (a caller) decidesAlone(saying string) {
	a.t.Helper()
	began := time.Now()
	a.call(fetch(0)).is(a.t, ask, saying)
	within(a.t, 2*time.Second, "the first call", began)
	began = time.Now()
	a.call(bash("ls")).is(a.t, allow, saying)
	within(a.t, 2*time.Second, "the next", began)
	a.call(bash("date")).is(a.t, deny, saying)
}

func TestStaleSockets(t *testing.T) {
	t.Parallel()
	s := newSite(t, denyDate)
	var editors []*rpctest.Client
	for range size(5, 200) {
		editors = append(editors, s.open(rpctest.Options{}))
	}
	for _, editor := range editors {
		editor.Kill()
	}
	if left := len(s.sockets()); left != len(editors) {
		t.Fatalf("%d servers left %d sockets", len(editors), left)
	}
	s.agent("s").decidesAlone("")
	if left := s.sockets(); len(left) > 0 {
		t.Errorf("%d stale sockets were not cleared", len(left))
	}
}

func freeze(t *testing.T, editor *rpctest.Client) (thaw func()) {
	must(t, editor.Process.Signal(syscall.SIGSTOP))
	thaw = func() { _ = editor.Process.Signal(syscall.SIGCONT) }
	t.Cleanup(thaw)
	_, err := syscall.Wait4(editor.Process.Pid, nil, syscall.WUNTRACED, nil)
	must(t, err)
	return thaw
}

func TestAMuteWindow(t *testing.T) {
	t.Parallel()
	s := newSite(t, denyDate)
	editor, a := s.open(rpctest.Options{}), s.agent("s")
	thaw := freeze(t, editor)
	a.decidesAlone("does not respond")
	thaw()

	// What was decided without the window is not asked or logged again.
	h := a.start(bash("git push"))
	if approval := editor.Approval(); approval.Subject.Full != "git push" {
		t.Fatalf("asked about %s", approval.Subject.Full)
	} else {
		editor.Answer(approval, wire.AllowOnce)
	}
	h.answer().is(t, allow, "")
	if logged := s.decisions(); len(logged) != 4 {
		t.Errorf("4 calls left %d decisions", len(logged))
	}
}

func TestAMuteWindowThatRestrictsItsSessions(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{}")
	editor := s.open(rpctest.Options{})
	editor.Call(wire.MethodSetMode, wire.SetMode{Mode: "plan"}, nil)
	freeze(t, editor)
	began := time.Now()
	s.agent("new").call(write(s.Path("a"))).is(t, deny, "reload the window")
	within(t, 2*time.Second, "the denial", began)
}

func TestAWindowThatSpeaksOtherwise(t *testing.T) {
	t.Parallel()
	for saying, reply := range map[string]string{"another version": "gatepost 2 ok 5\nallow", "protocol": `{"decision":"allow"}` + "\n"} {
		s := newSite(t, denyDate)
		s.open(rpctest.Options{})
		short, err := os.MkdirTemp("", "s") // a test's own folder is too long for an address
		must(t, err)
		defer os.RemoveAll(short)
		listener, err := net.Listen("unix", short+"/s")
		must(t, err)
		defer listener.Close()
		must(t, os.Rename(short+"/s", s.sockets()[0]))
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_, _ = io.WriteString(conn, reply)
				_, _ = io.Copy(io.Discard, conn)
				conn.Close()
			}
		}()
		s.agent("s").decidesAlone(saying)
	}
}
