package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatepost/policy"
	"gatepost/rpc/control"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
	"gatepost/workspace/state"
)

func TestASessionGainsNoRootByMoving(t *testing.T) {
	d := noEditor(t, "")
	other := filepath.Dir(d.Write("~/other/notes.txt", "x"))
	d.Git("init", "-q", other)
	d.must(d.ws.Trust(other, true))
	d.report(gate.SessionStart, "")
	d.closeEditor()
	req := d.shell("cat notes.txt")
	req.Cwd = other
	d.gets(req, deny, "outside-project")
	d.equal(gate.Home(d.Dirs, &req.Caller), d.Root)

	req.Session, req.Parent = "child", "s1"
	d.gets(req, deny, "outside-project")
	req.Session, req.Parent = "s2", ""
	d.gets(req, allow, "")

	req.Session = "s1"
	d.done(d.SetDirectory("s1", other, true))
	d.gets(req, allow, "")
	d.done(d.SetDirectory("s1", other, false))
	d.otherCall()
	d.gets(req, deny, "outside-project")
}

func TestModes(t *testing.T) {
	d := withEditor(t, "")
	d.gets(d.write("a", "1"), allow, "")
	outcome, err := d.SetMode("", "bypass", false)
	d.must(err)
	d.holds(outcome.Confirm, "full")
	d.equal(d.Modes().Loosest, "reversible")
	if _, err := d.SetMode("s1", "smrt", false); err == nil {
		t.Error("an unknown mode was taken")
	}

	d.done(d.SetMode("", "full", true))
	later := d.shell(push)
	later.Session = "s2"
	d.gets(later, allow, "")
	d.done(d.SetMode("s1", "read_only", false))
	d.gets(d.write("b", "1"), deny, "")
	d.equal(d.Modes().Text, "full (1 session in plan)")
	d.equal(d.Evaluate(&policy.Call{Tool: policy.Shell, Input: policy.Input{Command: push}, Agent: "codex", Session: "s1"}).Decision, deny)

	d.closeEditor()
	widening := d.write("c", "1")
	widening.Mode = "bypassPermissions"
	d.gets(widening, deny, "")
	d.done(d.SetMode("s1", "default", false))
	d.gets(widening, allow, "")
}

func TestAChildIsNeverAboveItsParent(t *testing.T) {
	d := noEditor(t, `{"experimental": {"primary_tools": ["webfetch"]}, "permission": {"webfetch": "allow"}}`)
	as := func(id, parent string, req *gate.Request) *gate.Request {
		req.Session, req.Parent = id, parent
		return req
	}
	fetch := policy.Input{URL: "https://a.example/"}
	d.gets(d.call(policy.WebFetch, fetch), allow, "")
	d.gets(as("child", "s1", d.write("a", "1")), allow, "")
	d.gets(as("child", "", d.call(policy.WebFetch, fetch)), deny, "")
	d.done(d.SetMode("child", "full", true))
	d.gets(as("child", "", d.shell(push)), deny, "gatepost approve")

	planning := d.shell("ls")
	planning.Mode = "plan"
	d.gets(planning, allow, "")
	d.gets(as("grandchild", "child", d.write("b", "1")), deny, "")
	planning.Mode = "default"
	d.gets(planning, allow, "")
	d.gets(as("grandchild", "", d.write("c", "1")), allow, "")

	d.done(d.SetMode("s1", "full", true))
	d.gets(as("claimant", "s1", d.shell(push)), deny, "")
}

func TestTheThirdIdenticalCall(t *testing.T) {
	d := noEditor(t, "")
	req := d.shell("ls")
	req.Can.Ask = true
	thrice := func(third policy.Verdict) {
		t.Helper()
		d.gets(req, allow, "")
		d.closeEditor()
		d.gets(req, allow, "")
		d.gets(req, third, "doom_loop")
	}
	thrice(ask)
	own := *req
	own.OwnPrompt = true
	d.gets(&own, ask, "")
	d.report(gate.UserPrompt, "go on")
	d.done(d.SetMode("s1", "full", true))
	thrice(deny)
}

func TestAnEarlierYesDoesNotAnswerALaterPrompt(t *testing.T) {
	d := withEditor(t, "")
	req := d.shell(push)
	req.Can.Ask = true
	d.choose(req, wire.AllowOnce, allow)
	d.closeEditor()
	d.gets(req, ask, "")
	req.OwnPrompt = true
	d.gets(req, ask, "")
}

func TestHistoryNeedsTheUsersWords(t *testing.T) {
	d := noEditor(t, "")
	read := d.call(policy.History, policy.Input{Session: "7d1c9a52"})
	d.gets(read, deny, "")
	fromAgent := &gate.Event{Caller: d.caller(), Kind: gate.UserPrompt, Prompt: "read 7d1c9a52"}
	fromAgent.SubAgent = "a1"
	_, err := d.Report(t.Context(), fromAgent)
	d.must(err)
	d.gets(read, deny, "")
	d.report(gate.UserPrompt, "Look at session 7d1c9a52, please.")
	d.gets(read, allow, "")
	d.report(gate.UserPrompt, "Thanks.")
	d.gets(read, deny, "")
}

func TestASessionMayDeleteItsOwnScratchFiles(t *testing.T) {
	d := noEditor(t, `{"defaultPermission": "smart"}`)
	path := filepath.Join(d.Dirs.Temp, "out.txt")
	d.gets(d.shell("echo x > "+path), allow, "")
	d.Write(path, "x\n")
	remove := d.shell("rm " + path)
	d.gets(remove, allow, "")
	remove.Session = "s2"
	d.gets(remove, deny, "")
}

func TestRetry(t *testing.T) {
	d := noEditor(t, "")
	approve := func(choice string) {
		t.Helper()
		denial, err := d.LastDenial("", "")
		d.must(err)
		d.done(d.Retry(denial.ID, choice))
	}
	d.Write("run.sh", "#!/bin/sh\n")
	run := d.shell("./run.sh")
	d.gets(run, deny, "gatepost approve")
	approve(wire.AllowOnce)
	d.gets(d.shell(push), deny, "")
	d.gets(run, allow, "one retry")
	d.gets(run, deny, "")

	approve(wire.AllowOnce)
	d.Write("run.sh", "#!/bin/sh\necho changed\n")
	d.gets(run, deny, "")

	approve(wire.AllowOnce)
	d.ahead.Store(int64(11 * time.Minute))
	d.gets(run, deny, "")
	d.ahead.Store(int64(22 * time.Minute))
	if _, err := d.LastDenial("", ""); err == nil {
		t.Error("a denial outlived ten minutes")
	}

	d.gets(d.shell(push), deny, "")
	approve(wire.AllowOnce)
	d.done(d.SetMode("s1", "plan", false))
	d.gets(d.shell(push), deny, "")
	if _, err := d.LastDenial("", ""); err == nil {
		t.Error("a refusal can be approved")
	}
}

func TestARetryIsSpentOnce(t *testing.T) {
	d := noEditor(t, "")
	d.gets(d.shell(push), deny, "")
	denial, _ := d.LastDenial("s1", "")
	d.done(d.Retry(denial.ID, wire.AllowOnce))
	var racing []<-chan gate.Answer
	for range 16 {
		d.closeEditor()
		racing = append(racing, d.start(d.shell(push)))
	}
	allowed := 0
	for _, answers := range racing {
		if (<-answers).Decision.Decision == allow {
			allowed++
		}
	}
	d.equal(allowed, 1)
}

func TestUnreadableStateAsks(t *testing.T) {
	for _, text := range []string{"", "{", `{"version": 2}`} {
		d := withEditor(t, "")
		path := d.Write(filepath.Join(d.Dirs.State, "sessions", state.SessionKey("codex", "s1")+".json"), text)
		p, _ := d.choose(d.shell("ls"), wire.AllowOnce, allow)
		d.holds(p.Reason, path)
		d.equal(p.choices(), "once reject note")
		d.closeEditor()
		d.gets(d.shell("pwd"), deny, "cannot be read")
		after, _ := os.ReadFile(path)
		d.equal(string(after), text)
	}
}

func TestAnUnwritableLogWarnsOnce(t *testing.T) {
	d := withEditor(t, "")
	d.Write(state.LogDir(d.Dirs), "a file in the way")
	d.gets(d.shell("ls"), allow, "")
	d.choose(d.shell(push), wire.AllowOnce, allow)
	d.equal(len(d.warnings), 1)
	d.closeEditor()
	d.holds(d.gets(d.shell("ls"), allow, "").Warning, "cannot write its decision log")
	d.closeEditor()
	d.equal(d.gets(d.shell("pwd"), allow, "").Warning, "")
}

func TestBadRequestsAreDenied(t *testing.T) {
	d := noEditor(t, `{"defaultPermission": "full"}`)
	d.gets(&gate.Request{Caller: d.caller()}, deny, "no call")
	d.gets(d.shell(""), deny, "input.command")
	req := d.shell("ls")
	req.Cwd = "relative"
	d.gets(req, deny, "absolute")
	d.gets(&gate.Request{Caller: d.caller(), Calls: make([]policy.Call, 1001)}, deny, "1000")
	d.equal(strings.Count(d.logged(), "decision/deny"), 4)
}

func TestHeadless(t *testing.T) {
	d := noEditor(t, "")
	headless := func(value string) {
		t.Setenv(control.HeadlessVariable, value)
		d.closeEditor()
	}
	const allowing = `{"permission": {"bash": {"git push *": "allow"}}}`
	inside := d.Write(".gatepost/settings.json", allowing)
	req := d.shell(push)
	req.Can.Ask = true
	headless("1")
	d.gets(d.write("a", "1"), allow, "")
	d.gets(req, deny, "headless")
	headless(d.Write("~/ci.json", allowing))
	d.gets(req, allow, "")
	for value, cause := range map[string]string{inside: "outside the checkout", "ci.json": "absolute path", d.Path("~/missing.json"): "no settings file"} {
		headless(value)
		d.gets(d.shell("ls"), deny, cause)
	}
}

func TestTheLogOfASession(t *testing.T) {
	d := withEditor(t, "")
	for i := range 120 {
		d.gets(d.shell(fmt.Sprint("echo ", i)), allow, "")
	}
	other := d.shell("pwd")
	other.Session = "s2"
	d.gets(other, allow, "")
	entries, err := d.Log("s1", 0)
	d.must(err)
	d.equal(len(entries), 100)
	d.equal(entries[0].Label, "allow shell: echo 119")
	entries, _ = d.Log("", 1)
	d.equal(entries[0].Label, "allow shell: pwd")
}

func TestNoSecretLeavesTheGate(t *testing.T) {
	d := withEditor(t, `{"defaultPermission": "ask", "secrets": {"words": ["blue-heron-42"]}}`)
	secrets := []string{"blue-heron-42", "q7Zk2mVx9Lp4Rw8T", "ghp_" + strings.Repeat("a1B2", 9)}
	d.Write(".env", "DB_PASSWORD="+secrets[1]+"\n")
	var seen strings.Builder
	for _, secret := range secrets {
		d.report(gate.UserPrompt, "use "+secret)
		d.Write("config.txt", "old "+secret+"\n")
		for _, req := range []*gate.Request{
			d.shell("deploy " + secret), d.shell("cat ../" + secret), d.write("config.txt", "new "+secret+"\n"), d.write(secret, "x"),
			d.call(policy.WebFetch, policy.Input{URL: "https://a.example/" + secret}),
			d.call(policy.MCP, policy.Input{Server: "db", Tool: "run", Arguments: []byte(`{"text":"` + secret + `"}`)}),
		} {
			req.Calls[0].Purpose = "with " + secret
			answers := d.start(req)
			p := d.prompt(answers)
			if shown := p.finalPreview(); shown != nil {
				for i := range shown.Files {
					shown.Files[i].URI = "" // exact, and not for display
				}
				fmt.Fprint(&seen, *shown)
			}
			p.answer <- wire.Answer{Choice: p.Choices[1].ID, Note: secret}
			fmt.Fprint(&seen, *p.Approval, <-answers)
			d.done(d.Revoke("", ""))
		}
		receipt, err := d.Report(t.Context(), &gate.Event{Caller: d.caller(), Kind: gate.ToolOutput, Output: []string{"ok", "is " + secret}})
		d.must(err)
		d.equal(fmt.Sprint(receipt.Output), "[ok is [REDACTED]]")
	}
	for _, pattern := range []string{"log/*", "sessions/*"} {
		files, _ := filepath.Glob(filepath.Join(d.Dirs.State, pattern))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			seen.Write(text)
		}
	}
	for _, secret := range secrets {
		if at := strings.Index(seen.String(), secret); at >= 0 {
			t.Errorf("a secret got out: %s", seen.String()[max(0, at-200):at+len(secret)])
		}
	}
}
