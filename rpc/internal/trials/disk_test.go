//go:build unix

package trials

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"gatepost/policy"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
)

// warned waits for a warning that says something.
func warned(editor *rpctest.Client, saying string) {
	for shown := (protocol.ShowMessageParams{}); !strings.Contains(shown.Message, saying); {
		editor.Next(protocol.MethodWindowShowMessage, &shown)
	}
}

func TestAHomeThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"read-only": `mount --bind -o ro "$HOME" "$HOME"`,
		"full": `copy=$(mktemp -d); cp -a "$HOME/." "$copy"; mount -t tmpfs -o size=256k full "$HOME"; cp -a "$copy/." "$HOME"
			cat /dev/zero >"$HOME/filler" 2>/dev/null || true`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, denyDate)
			a := s.agent("s")
			a.call(bash("pwd")).is(t, allow, "")
			must(t, os.RemoveAll(s.Dirs.State+"/log"))
			a.wrapper = s.confined(setUp)
			a.decidesAlone("")

			editor := s.open(rpctest.Options{Command: s.serve(a.wrapper)})
			for i, choice := range []string{wire.AllowSession, wire.AllowProject, wire.AllowEverywhere, wire.Never, wire.AllowOnce} {
				call := shell(s.Root, "git push")
				call.Agent, call.Session, call.Turn = "claude", a.session, fmt.Sprint(i)
				got := make(chan answer, 1)
				go func() { got <- judged(editor, wire.MethodAuthorize, call) }()
				editor.Answer(editor.Approval(), choice) // so the last choice was not kept
				switch choice {
				case wire.AllowOnce:
					(<-got).is(t, allow, "")
					continue
				case wire.Never:
					(<-got).is(t, deny, "")
				default:
					(<-got).is(t, allow, "could not be saved")
				}
				warned(editor, "your choice was not saved")
			}
			for method, params := range map[string]any{
				wire.MethodSetMode:    wire.SetMode{Mode: "plan", Session: a.session},
				wire.MethodSetTrust:   map[string]any{"trusted": false},
				wire.MethodSetPresets: map[string]any{"ids": []string{"git-local"}},
			} {
				if err := editor.Try(t.Context(), method, params, nil); err == nil || !strings.Contains(err.Error(), "cannot save") {
					t.Errorf("%s: %v", method, err)
				}
			}
			judged(editor, wire.MethodEvaluate, shell(s.Root, "date")).is(t, deny, "")
		})
	}
}

func TestADenyNeverLapsesInAWindow(t *testing.T) {
	t.Parallel()
	const file = ".gatepost/settings.json"
	version := func(n int) string {
		return fmt.Sprintf(`{"permission": {"bash": {"date *": "deny", "echo %d": "deny"}}}`, n)
	}
	for _, watcher := range []string{"working", "failing"} {
		t.Run(watcher, func(t *testing.T) {
			s := newSite(t, "{}")
			branches := []string{"main", "other"}
			for n, branch := range branches {
				s.Git("checkout", "-q", "-B", branch)
				s.Write(file, version(n))
				s.Git("add", ".")
				s.Git("commit", "-q", "-m", branch)
			}
			var wrapper []string
			if watcher == "failing" { // the limit is that of the new namespace alone
				wrapper = s.confined("echo 0 >/proc/sys/user/max_inotify_watches")
			}
			editor := s.open(rpctest.Options{Command: s.serve(wrapper)})
			if watcher == "failing" {
				warned(editor, "no file watches left")
			}

			var done atomic.Bool
			var calls atomic.Int64
			var wg sync.WaitGroup
			for _, try := range []func(n int64) answer{
				func(int64) answer { return judged(editor, wire.MethodEvaluate, shell(s.Root, "date")) },
				func(n int64) answer { return s.agent("s").call(bash("date +%d", n)) },
			} {
				wg.Go(func() {
					for !done.Load() && try(calls.Add(1)).is(t, deny, "settings.json") {
						time.Sleep(time.Millisecond)
					}
				})
			}
			stop := func() { done.Store(true); wg.Wait() }
			defer stop()
			for n := range size(10, 200) {
				s.Git("checkout", "-q", branches[n%2])
			}
			for n := range size(30, 500) {
				next := s.Write(file+".new", version(n))
				if n%2 == 0 { // as Vim saves, with a moment in which there is no file
					must(t, os.Rename(s.Path(file), s.Path(file+"~")))
					time.Sleep(2 * time.Millisecond)
				}
				must(t, os.Rename(next, s.Path(file)))
				time.Sleep(3 * time.Millisecond)
			}
			stop()
			t.Logf("%d calls were made meanwhile", calls.Load())
			editor.Next(wire.MethodDidReload, nil)
			time.Sleep(60 * time.Millisecond) // as stale as a verdict may be
			judged(editor, wire.MethodEvaluate, shell(s.Root, fmt.Sprint("echo ", size(30, 500)-1))).is(t, deny, "")
		})
	}
}

// hang is a line that mounts on dir a file system which nothing ever serves.
func (s *site) hang(dir string) []string {
	must(s.t, os.MkdirAll(dir, 0o755))
	return s.confined(fmt.Sprintf("exec 9<>/dev/fuse; mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 hung '%s'", dir))
}

func TestAHungMount(t *testing.T) {
	t.Parallel()
	for _, place := range []string{"beside", "project/within"} {
		t.Run(strings.ReplaceAll(place, "/", " "), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, `{"defaultPermission": "full"}`)
			hung := s.Base + "/" + place
			s.agent("s").call(bash("ls")).is(t, allow, "")
			wrapper := s.hang(hung)
			var wg sync.WaitGroup
			denied := func(what string, try func() answer) {
				wg.Go(func() {
					began := time.Now()
					try().is(t, deny, "file system hangs")
					within(t, 2200*time.Millisecond, what, began) // a process has to start, too
				})
			}
			hooks := func(how string, wrapper []string) {
				denied("a hook in it, "+how, func() answer { return caller{s, how, hung + "/a", wrapper}.call(bash("ls")) })
				denied("a hook that reads it, "+how, func() answer { return caller{s, "s", s.Root, wrapper}.call(bash("cat %s/a", hung)) })
			}
			hooks("alone", wrapper)
			wg.Wait()

			editor := s.open(rpctest.Options{Command: s.serve(wrapper)})
			hooks("with a window", wrapper)
			for _, method := range []string{wire.MethodEvaluate, wire.MethodAuthorize} {
				for what, call := range map[string]policy.Call{" in it": shell(hung+"/a", "ls"), " that reads it": shell(s.Root, "cat "+hung+"/a")} {
					denied(method+what, func() answer { return judged(editor, method, call) })
				}
			}
			wg.Wait()
			editor.Call(wire.MethodStatus, nil, nil)
			if place == "beside" { // within the project, it also hides which secrets to redact
				judged(editor, wire.MethodEvaluate, shell(s.Root, "pwd")).is(t, allow, "")
				s.agent("s").call(bash("pwd")).is(t, allow, "")
			}
		})
	}
}
