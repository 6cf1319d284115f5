//go:build unix

package socket

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/workspace/fixture"
	"gatepost/workspace/state"
)

// handler answers every request with its own function.
type handler func(context.Context, *gate.Request) gate.Answer

func (h handler) Authorize(ctx context.Context, req *gate.Request) gate.Answer { return h(ctx, req) }

func (handler) Report(_ context.Context, event *gate.Event) (gate.Receipt, error) {
	return gate.Receipt{Context: event.Prompt}, nil
}

func (h handler) Propose(ctx context.Context, _ *gate.Proposal) gate.Answer { return h(ctx, nil) }

func named(name string) handler {
	return func(context.Context, *gate.Request) gate.Answer {
		return gate.Answer{Decision: policy.Decision{Decision: policy.Allow, Reason: name}}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, w *fixture.World, h handler, roots ...string) *Window {
	t.Helper()
	window, err := Listen(w.Dirs, h)
	must(t, err)
	t.Cleanup(window.Close)
	must(t, window.Announce(roots, false))
	return window
}

func request(dir, session string) *gate.Request {
	return &gate.Request{
		Caller: gate.Caller{Agent: "claude", Session: session, Cwd: dir},
		Calls:  []policy.Call{{Tool: policy.Shell, Input: policy.Input{Command: "ls"}}},
	}
}

func wantWindow(t *testing.T, w *fixture.World, dir, session, want string) {
	t.Helper()
	answer, err := Authorize(t.Context(), w.Dirs, request(dir, session))
	if want == "" && errors.Is(err, ErrNoWindow) {
		return
	}
	if err != nil || answer.Reason != want {
		t.Errorf("session %s in %s went to %q (%v), want %q", session, dir, answer.Reason, err, want)
	}
}

func TestFindingTheWindow(t *testing.T) {
	w := fixture.New(t)
	nested := filepath.Dir(w.Write("nested/file", ""))
	wantWindow(t, w, w.Root, "none", "")

	first := open(t, w, named("first"), w.Root)
	wantWindow(t, w, nested, "early", "first")
	open(t, w, named("nested"), nested)
	second := open(t, w, named("second"), w.Root)
	wantWindow(t, w, nested, "deep", "nested")
	wantWindow(t, w, nested, "early", "first")
	wantWindow(t, w, w.Root, "a", "second")
	must(t, first.Focus())
	wantWindow(t, w, w.Root, "b", "first")
	wantWindow(t, w, w.Root, "a", "second")
	second.Close()
	wantWindow(t, w, w.Root, "a", "first")

	wantWindow(t, w, w.Root+"-sibling", "c", "")
	w.Link("~/link", w.Root)
	wantWindow(t, w, w.Path("~/link"), "d", "first")
	w.Git("commit", "-q", "--allow-empty", "-m", "first")
	w.Git("worktree", "add", "-q", w.Path("~/tree"))
	wantWindow(t, w, w.Path("~/tree"), "e", "first")
}

func TestLongHomeAndOddRoot(t *testing.T) {
	w := fixture.New(t)
	w.Dirs.State = filepath.Join(w.Base, strings.Repeat("h", 200), "state")
	root := filepath.Dir(w.Write("a \"b\"\nc/file", ""))
	open(t, w, named("here"), root)
	wantWindow(t, w, root, "s", "here")
	receipt, err := Report(t.Context(), w.Dirs, &gate.Event{Caller: gate.Caller{Cwd: root}, Prompt: strings.Repeat("x", 4<<20)})
	if err != nil || len(receipt.Context) != 4<<20 {
		t.Errorf("got %d bytes back, %v", len(receipt.Context), err)
	}
}

func TestStaleWindowsAreSkippedAndCleared(t *testing.T) {
	w := fixture.New(t)
	live := open(t, w, named("live"), w.Root)
	var dead []*Window
	for range 200 {
		window, err := Listen(w.Dirs, named("dead"))
		must(t, err)
		window.stop() // a dead window does not restore its files
		dead = append(dead, window)
	}
	must(t, live.windows.update(func(entries []entry) []entry {
		for _, window := range dead {
			entries = slices.Insert(entries, 0, entry{window: window.name, root: w.Root})
			window.listener.Close()
			window.alive.Close()
		}
		return entries
	}))
	wantWindow(t, w, w.Root, "s", "live")
	entries, err := live.windows.read()
	must(t, err)
	if folders, _ := filepath.Glob(live.windows.path("*", socketName)); len(entries) != 1 || len(folders) != 1 {
		t.Errorf("%d entries and %d sockets are left", len(entries), len(folders))
	}
}

// impersonate puts a socket that answers with reply in the place of window's.
func impersonate(t *testing.T, window *Window, reply string, hangUp bool) {
	must(t, os.Remove(window.path(socketName)))
	must(t, withShortPath(window.path(socketName), func(short string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: short})
		must(t, err)
		listener.SetUnlinkOnClose(false)
		t.Cleanup(func() { listener.Close() })
		go func() {
			if conn, err := listener.Accept(); err == nil {
				defer conn.Close()
				_, _, _ = readFrame(bufio.NewReader(conn))
				_, _ = io.WriteString(conn, reply)
				if !hangUp {
					_, _ = io.Copy(io.Discard, conn)
				}
			}
		}()
		return nil
	}))
}

func TestFaultyWindows(t *testing.T) {
	for name, c := range map[string]struct {
		reply          string
		hangUp, strict bool
		fallBack       bool
		says           string
	}{
		"mute":            {fallBack: true, says: "does not respond"},
		"mute and strict": {strict: true, says: "does not respond"},
		"frozen midway":   {reply: "..", says: "does not respond"},
		"garbage":         {reply: "HTTP/1.1 400\n", fallBack: true, says: "protocol"},
		"endless line":    {reply: strings.Repeat("x", 10000), fallBack: true, says: "protocol"},
		"other version":   {reply: "gatepost 2 whatever\n", fallBack: true, says: "another version"},
		"other fields":    {reply: "gatepost 1 version 1\n\x00", fallBack: true, says: "another version"},
		"no verdict":      {reply: "gatepost 1 ok 1\n\x00", says: "protocol"},
		"lost":            {hangUp: true, says: "closed"},
		"cut off":         {reply: ".gatepost 1 ok 99\n{\"decision\":\"allow\"}", hangUp: true, says: "closed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			window := open(t, w, named("real"), w.Root)
			must(t, window.Announce([]string{w.Root}, c.strict))
			impersonate(t, window, c.reply, c.hangUp)
			_, err := Authorize(t.Context(), w.Dirs, request(w.Root, "s"))
			if err == nil || errors.Is(err, ErrNoWindow) != c.fallBack ||
				!strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), "reload the window") {
				t.Errorf("got %v", err)
			}
			if errors.Is(err, ErrWindowSkipped) != c.fallBack {
				t.Errorf("whether the window was skipped: %v", err)
			}
			if _, err := os.Stat(window.path(muteName)); (err == nil) != strings.HasPrefix(name, "mute") {
				t.Errorf("the mark of a mute window: %v", err)
			}
		})
	}
}

func TestAnApprovalOutlastsTheSilenceLimits(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	open(t, w, func(ctx context.Context, req *gate.Request) gate.Answer {
		time.Sleep(laterSilence + time.Second)
		return named("slow")(ctx, req)
	}, w.Root)
	wantWindow(t, w, w.Root, "s", "slow")
}

func TestAHookThatLeavesWithdrawsItsCall(t *testing.T) {
	w := fixture.New(t)
	ctx, leave := context.WithCancel(t.Context())
	withdrawn := make(chan struct{})
	open(t, w, func(ctx context.Context, _ *gate.Request) gate.Answer {
		leave()
		<-ctx.Done()
		close(withdrawn)
		return gate.Answer{}
	}, w.Root)
	if _, err := Authorize(ctx, w.Dirs, request(w.Root, "s")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-withdrawn
}

func TestWhatAWindowRefuses(t *testing.T) {
	w := fixture.New(t)
	window := open(t, w, func(context.Context, *gate.Request) gate.Answer { panic("fault") }, w.Root)
	for frame, says := range map[string]string{
		"gatepost 1 gatepost/answer 1\n\x00":        "not a method",
		"gatepost 1 evaluate 1\n\x00":               "not a method",
		"gatepost 1 authorize 2\n{}":                "malformed",
		"gatepost 1 authorize 1\n\x00":              "a fault",
		"gatepost 1 authorize 8\n\x05Newer\x01\x00": "gatepost 1 version",
		"gatepost 2 authorize 1\n\x00":              "gatepost 1 version",
		"gatepost 1 authorize 99999999\n":           "32 MiB",
	} {
		c, err := dial(window.path(socketName))
		must(t, err)
		c.deadline = time.Now().Add(time.Minute)
		must(t, c.write([]byte(frame)))
		reply, err := io.ReadAll(c)
		c.Close()
		if strings.Contains(string(reply), "gatepost 1 ok") || !strings.Contains(string(reply), says) {
			t.Errorf("%q got %q, %v", frame, reply, err)
		}
	}
}

func TestListFormat(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/windows-1.txt")
	must(t, err)
	entries, err := registry("").parse(sample)
	if err != nil || len(entries) != 3 || entries[1].root != `/home/me/shared "lib"` || !entries[2].strict {
		t.Errorf("got %v, %v", entries, err)
	}

	w := fixture.New(t)
	window := open(t, w, named("here"), w.Root)
	const newer = "gatepost windows 2\n?\n"
	w.Write(window.windows.list(), newer)
	err = window.Focus()
	if kept, _ := os.ReadFile(window.windows.list()); !errors.Is(err, state.ErrNewer) || string(kept) != newer {
		t.Errorf("a newer list became %q, %v", kept, err)
	}
	w.Write(window.windows.list(), "gatepost windows 1\n.. false \"/\"\n\x00")
	must(t, window.Focus())
	wantWindow(t, w, w.Root, "s", "here")
}

func BenchmarkAuthorize(b *testing.B) {
	w := fixture.New(b)
	req := request(w.Root, "s")
	run := func(b *testing.B) {
		for b.Loop() {
			_, _ = Authorize(b.Context(), w.Dirs, req)
		}
	}
	b.Run("no window", run)
	open(b, w, named("here"), w.Root)
	b.Run("round trip", run)
}
