package launch_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"gatepost/policy"
	"gatepost/workspace"
	"gatepost/workspace/fixture"
	"gatepost/workspace/sandbox"
)

func TestStatusAndStreams(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		got := u.expect(u.shell(`printf 'in\0\377' | gatepost exec -c 'cat; echo err >&2; exit 7'`), 7, "in\x00\xff")
		if got.Stderr != "err\n" {
			t.Errorf("stderr is %q", got.Stderr)
		}
		u.expect(u.shell(`gatepost exec -c 'echo 1; echo 2 >&2; echo 3' 2>&1`), 0, "1\n2\n3\n")
		u.expect(u.shell(`gatepost exec -- printf '%s|' 'a b' '$HOME' -c`), 0, "a b|$HOME|-c|")
		u.expect(u.shell(`gatepost exec -- yes | head -1; echo ${PIPESTATUS[0]}`), 0, "y\n141\n")
		u.expect(u.shell(`gatepost exec -- seq 300000 | tail -1`), 0, "300000\n")
		u.expect(u.shell(`gatepost exec -- cat <(echo passed)`), 0, "passed\n")
		u.expect(u.shell(`gatepost exec -c 'kill -TERM $$'; echo $?`), 0, "143\n")
		u.expect(u.shell(`gatepost exec -- no-such-program`), 127, "")
		u.expect(u.shell(`gatepost exec -- .git/HEAD`), 126, "")
		u.expect(u.shell(`gatepost exec`), 125, "")
		u.expect(u.shell(`gatepost exec --id '?' -- true`), 125, "")
		u.expect(u.shell(`gatepost exec -- gatepost exec -- echo nested`), 0, "nested\n")
	})
}

// started starts cmd and waits for its first line.
func (u *user) started(cmd *exec.Cmd) *bufio.Reader {
	pipe, err := cmd.StdoutPipe()
	u.must(err)
	cmd.Stderr = os.Stderr
	u.must(cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Process.Kill() })
	out := bufio.NewReader(pipe)
	_, err = out.ReadString('\n')
	u.must(err)
	return out
}

func TestSignals(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		cmd := u.exec(`trap 'echo caught; exit 3' TERM; echo ready; while :; do sleep 0.05; done 2>/dev/null`)
		out := u.started(cmd)
		u.must(cmd.Process.Signal(syscall.SIGTERM))
		rest, _ := io.ReadAll(out)
		_ = cmd.Wait()
		if string(rest) != "caught\n" || cmd.ProcessState.ExitCode() != 3 {
			t.Errorf("got %q, %v", rest, cmd.ProcessState)
		}

		cmd = u.exec(`echo ready; exec sleep 600`)
		u.started(cmd)
		u.must(cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
		if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
			t.Errorf("ended with %v", cmd.ProcessState)
		}
	})
}

const terminalScript = `test -t 0 -a -t 1 -a -t 2 && stty size <&1; printf 'Name? '; read name; trap 'echo interrupted; exit' INT; echo "hi $name"; while :; do sleep 0.05; done`

func TestTerminal(t *testing.T) {
	bothWays(t, func(_ *testing.T, u *user) { u.talkAtTerminal(u.exec(terminalScript)) })
}

// talkAtTerminal answers terminalScript's question, and then presses Ctrl-C.
func (u *user) talkAtTerminal(cmd *exec.Cmd) {
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 33, Cols: 99})
	u.must(err)
	defer terminal.Close()
	for _, step := range [][2]string{{"33 99\r\nName? ", "me\n"}, {"hi me\r\n", "\x03"}, {"interrupted", ""}} {
		for seen, b := "", make([]byte, 1); !strings.HasSuffix(seen, step[0]); seen += string(b) {
			if _, err := terminal.Read(b); err != nil {
				u.t.Fatalf("saw %q, want %q", seen, step[0])
			}
		}
		_, _ = terminal.WriteString(step[1])
	}
	_ = cmd.Wait()
}

func TestBackgroundOutputStaysRedacted(t *testing.T) {
	u := newUser(t, `{"secrets": {"words": ["blue heron"]}}`)
	u.expect(u.shell(`gatepost exec -c '(until [ -e go ]; do sleep 0.05; done; echo late blue heron) &'; echo returned; touch go`),
		0, "returned\nlate [REDACTED]\n")
}

func TestShellPolicy(t *testing.T) {
	u := newUser(t, `{"shellEnvironment": {"set": {"CI": "1"}}, "shellCommandPrefix": "export PREFIXED=yes", "loginShell": true}`)
	u.Write("~/.bash_profile", "export LOGIN=yes\n")
	u.expect(u.shell(`A_TOKEN=t gatepost exec -c 'echo $CI $PREFIXED $LOGIN ${A_TOKEN-dropped}'`), 0, "1 yes yes dropped\n")
	u.expect(u.shell(`gatepost exec -- printenv PREFIXED LOGIN`), 0, "yes\nyes\n")
}

// rewrite returns the line that the gate would hand to an agent's shell.
func (u *user) rewrite(line string, pin bool) string {
	ws, err := workspace.Open(workspace.Options{Dirs: u.Dirs, Roots: []string{u.Root}, ReadOnly: true})
	u.must(err)
	route := sandbox.Route{Command: line, Ticket: sandbox.NewTicket(ws.At(u.Root), u.Root), Hop: sandbox.Requested(line), KeepDir: true}
	if pin {
		engine, session := policy.New(ws), &policy.Session{Environment: "digest"}
		call := &policy.Call{Tool: policy.Shell, Input: policy.Input{Command: line}, Cwd: u.Root}
		digest := engine.Fingerprint(call, session, engine.Evaluate(call, session)).Digest
		route.Ticket.Identity = &sandbox.Identity{Digest: digest, Tool: call.Tool, Environment: session.Environment, Path: os.Getenv("PATH")}
	}
	rewritten, err := sandbox.Rewrite(route)
	u.must(err)
	if original, ok := sandbox.Original(rewritten); !ok || original != line {
		u.t.Errorf("%q came back as %q", line, original)
	}
	self, err := os.Executable()
	u.must(err)
	return strings.Replace(rewritten, self, u.gatepost, 1)
}

func TestRewriteKeepsTheShellsDirectory(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		u.Write("it's $here/file", "text\n")
		for _, name := range []string{"bash", "dash", "zsh"} {
			t.Run(name, func(t *testing.T) {
				shell := fixture.Need(t, name)
				script := u.rewrite("cd it* && cat file - <<EOF # comment\nhere\nEOF\nfalse", false) + "\necho $? \"${PWD##*/}\"\n" +
					u.rewrite("cd ..; touch made; cd /no/such/place 2>/dev/null || cat", false) + " </dev/null\nls made"
				cmd := u.command(shell, "-c", script)
				cmd.Env = append(cmd.Env, "SHELL="+shell)
				u.expect(cmd, 0, "text\nhere\n1 it's $here\nmade\n")
			})
		}
	})
}

func TestChangedScriptDoesNotRun(t *testing.T) {
	u := newUser(t, "{}")
	u.Write("job.sh", "#!/bin/sh\necho reviewed\n")
	u.command("true") // settles the files' owner
	line := u.rewrite("./job.sh", true)
	run := func() *exec.Cmd { return u.Command("sh", "-c", line) }
	u.expect(run(), 0, "reviewed\n")
	u.Write("job.sh", "#!/bin/sh\necho replaced\n")
	if got := u.expect(run(), 125, ""); !strings.Contains(got.Stderr, "changed after it was approved") {
		t.Errorf("stderr is %q", got.Stderr)
	}
}
