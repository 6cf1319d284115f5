package hook_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/hook"
	"gatepost/rpc/rpctest"
	"gatepost/workspace/fixture"
)

// shellPayload is an agent's pre-tool payload for a command that needs no escaping.
func shellPayload(agent, cwd, id, command string) string {
	claude := `{"hook_event_name":"%s","session_id":"s","tool_use_id":"ID","cwd":"CWD","tool_name":"%s","tool_input":{"command":"COMMAND"}}`
	return strings.NewReplacer("CWD", cwd, "COMMAND", command, `"ID"`, `"`+id+`"`).Replace(map[string]string{
		hook.Claude:   fmt.Sprintf(claude, "PreToolUse", "Bash"),
		hook.Codex:    fmt.Sprintf(claude, "PreToolUse", "Bash"),
		hook.Gemini:   fmt.Sprintf(claude, "BeforeTool", "run_shell_command"),
		hook.Cursor:   fmt.Sprintf(claude, "preToolUse", "Shell"),
		hook.VSCode:   fmt.Sprintf(claude, "PreToolUse", "run_in_terminal"),
		hook.Copilot:  `{"sessionId":"s","timestamp":"ID","cwd":"CWD","toolName":"bash","toolArgs":{"command":"COMMAND"}}`,
		hook.OpenCode: `{"directory":"CWD","input":{"tool":"bash","sessionID":"s","callID":"ID"},"output":{"args":{"command":"COMMAND"}}}`,
	}[agent])
}

// verdict is what an agent makes of a hook's result. Silence lets the call run.
func verdict(r fixture.Result) policy.Verdict {
	switch {
	case r.Code == hook.Blocked && r.Stderr != "", r.Code == 0 && strings.Contains(r.Stdout, `"deny"`):
		return policy.Deny
	case r.Code == 0 && strings.Contains(r.Stdout, `"ask"`):
		return policy.Ask
	}
	return policy.Allow
}

func TestVerdictsWithoutAnEditor(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.Settings(), `{"permission": {"bash": {"date": "deny"}}}`)
	for _, agent := range hook.Agents() {
		asked := policy.Deny
		if agent == hook.Claude || agent == hook.Copilot || agent == hook.VSCode {
			asked = policy.Ask
		}
		for command, want := range map[string]policy.Verdict{"ls": policy.Allow, "date": policy.Deny, "git push": asked} {
			got := w.Run(shellPayload(agent, w.Root, command, command), "hook", agent)
			if verdict(got) != want || got.Code != 0 {
				t.Errorf("%s, %s: want %s, got %+v", agent, command, want, got)
			} else if command == "git push" && want == policy.Deny && !strings.Contains(got.Stdout, "gatepost approve") {
				t.Errorf("%s is not told how to get approval: %s", agent, got.Stdout)
			}
		}
	}
}

func TestBadInputBlocksTheCall(t *testing.T) {
	w := fixture.New(t)
	w.Write(w.Dirs.Settings(), `{"defaultPermission": "full"}`)
	for _, agent := range hook.Agents() {
		good := shellPayload(agent, w.Root, "1", "ls")
		for name, payload := range map[string]string{
			"empty": "", "cut off": good[:len(good)-2], "two": good + good, "a list": "[" + good + "]", "no event": "{}",
			"unknown event": `{"hook_event_name":"BeforeAnything","tool_name":"Bash"}`,
			"no command":    strings.Replace(good, `"command"`, `"Command"`, 1),
			"two commands":  strings.Replace(good, `"command"`, `"command":"date","command"`, 1),
			"too deep":      strings.Replace(good, `"command"`, `"x":`+strings.Repeat("[", 1<<17)+`,"command"`, 1),
		} {
			if got := w.Run(payload, "hook", agent); verdict(got) != policy.Deny {
				t.Errorf("%s, %s: %+v", agent, name, got)
			}
		}
	}
	for _, args := range [][]string{{"hook"}, {"hook", "clod"}, {"hook", "claude", "--new"}} {
		if got := w.Run(shellPayload(hook.Claude, w.Root, "1", "ls"), args...); verdict(got) != policy.Deny {
			t.Errorf("%v: %+v", args, got)
		}
	}
}

func TestThePayloadLimit(t *testing.T) {
	w := fixture.New(t)
	payload := shellPayload(hook.Claude, w.Root, "1", "ls")
	payload += strings.Repeat(" ", policy.MaxMessage-len(payload))
	if got := w.Run(payload, "hook", hook.Claude); verdict(got) != policy.Allow {
		t.Errorf("at the limit: %+v", got)
	}
	if got := w.Run(payload+" ", "hook", hook.Claude); verdict(got) != policy.Deny || !strings.Contains(got.Stderr, "32 MiB") {
		t.Errorf("past the limit: %+v", got)
	}
}

// BenchmarkProcess times whole hook processes in turn with an empty Go program,
// and reports the medians and their ratio.
func BenchmarkProcess(b *testing.B) {
	w := fixture.New(b)
	w.Run("", "trust", w.Root)
	empty := filepath.Join(w.Base, "empty")
	build := exec.Command("go", "build", "-o", empty, w.Write(empty+".go", "package main\n\nfunc main() {}\n"))
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	serial := 0
	measure := func(name string, payload func(id string) string) {
		b.Run(name, func(b *testing.B) {
			var floor, hooks []time.Duration
			for b.Loop() {
				serial++
				input := payload(fmt.Sprint(serial))
				floor = append(floor, timeProcess(b, w.Command(empty), input))
				hooks = append(hooks, timeProcess(b, w.Command(fixture.Binary(b), "hook", hook.Claude), input))
			}
			median := func(all []time.Duration) float64 { slices.Sort(all); return float64(all[len(all)/2]) }
			b.ReportMetric(median(hooks), "ns/op")
			b.ReportMetric(median(floor), "floor-ns/op")
			b.ReportMetric(median(hooks)/median(floor), "x-floor")
		})
	}
	before := func(id string) string { return shellPayload(hook.Claude, w.Root, id, "git log --oneline -n "+id) }
	after := func(id string) string {
		return strings.Replace(before(id), `"PreToolUse"`, `"PostToolUse","tool_response":{"stdout":"`+strings.Repeat(`1a2b3c4 Fix the thing\n`, 50)+`"}`, 1)
	}
	both := func(name string) {
		measure(name+"/before", before)
		measure(name+"/after", after)
	}
	editor := rpctest.Start(b, w, rpctest.Options{Trusted: new(true)})
	both("editor")
	editor.Close()
	both("alone")
	g := gate.New(gate.Options{Dirs: w.Dirs})
	for i := range 10_000 {
		caller := gate.Caller{Agent: hook.Claude, Session: fmt.Sprint("old-", i), Cwd: w.Root}
		g.Authorize(b.Context(), &gate.Request{Caller: caller, Calls: []policy.Call{{Tool: policy.List}}})
	}
	both("alone-10000-sessions")
	rpctest.Start(b, w, rpctest.Options{Trusted: new(true)})
	both("editor-10000-sessions")
}

// timeProcess times a process whose input is ready, as an agent's is.
func timeProcess(b *testing.B, cmd *exec.Cmd, input string) time.Duration {
	stdin, feed, err := os.Pipe()
	if err != nil {
		b.Fatal(err)
	}
	defer stdin.Close()
	_, _ = feed.WriteString(input) // it fits the pipe
	feed.Close()
	cmd.Stdin = stdin
	started := time.Now()
	out, err := cmd.Output()
	took := time.Since(started)
	if err != nil || verdict(fixture.Result{Stdout: string(out)}) != policy.Allow {
		b.Fatalf("%v\n%s", err, out)
	}
	return took
}
