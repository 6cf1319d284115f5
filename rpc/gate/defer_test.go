package gate_test

import (
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
)

// events returns the two events of a command, from an agent that has rules and prompts of its own.
func (d *desk) events(command string) (first, ownPrompt *gate.Request) {
	first, ownPrompt = d.shell(command), d.shell(command)
	first.Can.Defer, ownPrompt.Can.Defer, ownPrompt.OwnPrompt = true, true, true
	return first, ownPrompt
}

// escalation is events for a command that is to leave the agent's sandbox, which only the second reveals.
func (d *desk) escalation(command string) (first, ownPrompt *gate.Request) {
	first, ownPrompt = d.events(command)
	ownPrompt.Calls[0].Tool = policy.LeaveSandbox
	return first, ownPrompt
}

func (d *desk) defers(req *gate.Request) {
	d.t.Helper()
	if answer := d.gets(req, ask, ""); !answer.Deferred || answer.Command != "" {
		d.t.Errorf("want the call left to the agent as it is, got %+v", answer)
	}
}

func TestADeferredCallAsksOnlyIfTheAgentDoes(t *testing.T) {
	d := withEditor(t, "")
	first, ownPrompt := d.events("curl https://example.com/a")
	ownPrompt.MustAsk, ownPrompt.RuleUnseen = "Perhaps a rule asks.", true
	d.defers(first)
	if _, answer := d.choose(ownPrompt, wire.AllowSession, allow); answer.Deferred {
		t.Error("the user's answer is marked as deferred")
	}
	d.holds(d.logged(), "ask/deferred", "allow/user")

	next, _ := d.events("curl https://example.com/b")
	d.gets(next, allow, "")

	// With no editor, the agent's prompt stays its own.
	d.closeEditor()
	first, ownPrompt = d.events("curl https://example.net")
	d.defers(first)
	d.gets(ownPrompt, ask, "")
}

func TestAnOwnPromptBeforeTheAgentsRulesIsDeferredToo(t *testing.T) {
	d := withEditor(t, "")
	_, ownPrompt := d.events("curl https://example.com")
	ownPrompt.BeforeRules = true
	d.defers(ownPrompt)
}

func TestALoopIsTheAgentsToEnd(t *testing.T) {
	d := noEditor(t, "")
	for range 3 {
		first, _ := d.events("ls")
		d.gets(first, allow, "")
	}
	d.gets(d.shell("ls"), deny, "third time")

	d.setSettings(`{"permission": {"doom_loop": "ask"}}`)
	first, _ := d.events("ls")
	d.gets(first, deny, "third time")
}

func TestWithNobodyBehindItADeferredCallAsks(t *testing.T) {
	d := withEditor(t, "")
	d.choose(d.shell("curl https://example.com"), wire.AllowOnce, allow)

	t.Setenv(control.HeadlessVariable, "1")
	first, _ := d.events("curl https://example.net")
	d.gets(first, deny, "headless")
}

func TestACommandThatLeavesTheAgentsSandboxAsksOnceAtMost(t *testing.T) {
	d := withEditor(t, "")
	d.Write("a.txt", "a")
	first, leaves := d.escalation("git add a.txt")
	d.gets(first, allow, "")
	d.gets(leaves, allow, "")

	first, leaves = d.escalation("git push --force origin main")
	d.choose(first, wire.AllowOnce, allow)
	d.gets(leaves, allow, "")

	first, leaves = d.escalation("curl https://example.com")
	d.defers(first)
	d.choose(leaves, wire.AllowSession, allow)

	// That answer was about a host, and code that cannot be read does not leave unasked.
	first, leaves = d.escalation("go test ./...")
	d.gets(first, allow, "")
	d.choose(leaves, wire.Reject, deny)
}

func TestADeleteThatCannotBeSavedAsks(t *testing.T) {
	d := withEditor(t, `{"undo": {"maxFileMiB": 1}}`)
	d.Write("data/large.bin", strings.Repeat("x", 2<<20))
	d.Write("docs/small.txt", "x")
	small, _ := d.events("rm -r docs")
	d.gets(small, allow, "saved")
	large, _ := d.events("rm -r data")
	d.holds(d.Evaluate(&policy.Call{Tool: policy.Shell, Input: large.Calls[0].Input, Cwd: d.Root}).Reason, "large.bin is not saved")
	d.choose(large, wire.Reject, deny)
}

func TestASessionReachesTheProcessesThatItStarted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who started a process")
	}
	const session = "0b6f1c52-7d0e-4c1a-9a55-3f2e8d417c90"
	// serve starts a process that holds a listening socket, as a command whose shell has ended would leave it.
	serve := func(env ...string) (pid, port int) {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		socket, err := listener.File()
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		port = listener.Addr().(*net.TCPAddr).Port
		cmd := exec.Command("sleep", fmt.Sprint("600.", port))
		cmd.Env, cmd.ExtraFiles = env, append(cmd.ExtraFiles, socket)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		return cmd.Process.Pid, port
	}
	d := noEditor(t, "")
	for _, own := range []bool{true, false} {
		pid, port := serve("AGENT_SESSION_ID=" + map[bool]string{true: session, false: "another"}[own])
		for _, command := range []string{fmt.Sprint("curl http://127.0.0.1:", port), fmt.Sprint("kill ", pid), fmt.Sprintf("pkill -f 'sleep 600.%d$'", port)} {
			request, _ := d.events(command)
			request.Session = session
			if own {
				d.gets(request, allow, "this session started")
			} else {
				d.defers(request)
			}
		}
	}
}
