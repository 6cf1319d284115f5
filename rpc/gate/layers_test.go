package gate_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"gatepost/policy"
	"gatepost/rpc/gate"
	"gatepost/rpc/wire"
)

func TestReviewer(t *testing.T) {
	var verdict, asked atomic.Value
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked.Store(string(body))
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}]}`, `{"verdict": "`+verdict.Load().(string)+`", "reason": "So I think."}`)
	}))
	defer model.Close()
	d := withEditor(t, `{"reviewer": {"provider": "openai", "model": "m", "url": "`+model.URL+`"}}`)
	d.Write("run.sh", "#!/bin/sh\n")
	verdict.Store("allow")
	d.holds(fmt.Sprint(d.asks(d.shell("./run.sh 1")).Warnings), "has not seen what the user asked for")
	d.report(gate.UserPrompt, "Run the script.")
	d.gets(d.shell("./run.sh 2"), allow, "So I think.")
	d.holds(asked.Load().(string), "Run the script.")
	d.holds(fmt.Sprint(d.asks(d.shell(push)).Warnings), "would allow it")

	verdict.Store("deny")
	d.gets(d.shell("./run.sh 3"), deny, "gatepost approve")
	denial, err := d.LastDenial("", "")
	d.must(err)
	d.done(d.Retry(denial.ID, wire.AllowOnce))
	d.gets(d.shell("./run.sh 3"), allow, "one retry")

	d.done(d.SetMode("", "auto-plus", false))
	verdict.Store("ask")
	d.gets(d.shell("./run.sh 4"), deny, "did not clear it")
	verdict.Store("allow")
	d.gets(d.shell(push), allow, "")
	d.holds(d.logged(), "decision/allow/reviewer", "decision/deny/reviewer")
}

func TestMCPTrust(t *testing.T) {
	d := withEditor(t, `{"defaultPermission": "full"}`)
	define := func(command string) { d.Write(".mcp.json", `{"mcpServers": {"db": {"command": "`+command+`"}}}`) }
	count := 0
	call := func(session string) *gate.Request {
		count++
		req := d.call(policy.MCP, policy.Input{Server: "db", Tool: fmt.Sprint("query", count)})
		req.Agent, req.Session = "claude", session
		return req
	}
	define("db-one")
	p, _ := d.choose(call("s1"), wire.AllowSession, allow)
	d.holds(fmt.Sprint(p.Warnings), "db-one")
	d.gets(call("s1"), allow, "")
	d.choose(call("s2"), wire.AllowProject, allow)
	d.gets(call("s3"), allow, "")
	define("db-two")
	d.choose(call("s1"), wire.Never, deny)
	define("db-one")
	d.gets(call("s1"), deny, "")
}

func TestSkillsAndAgentFiles(t *testing.T) {
	d := noEditor(t, `{"defaultPermission": "smart"}`)
	d.Write("~/.claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\nallowed-tools: Bash(git add:*)\n---\nShip it.\n")
	d.Write("~/.claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\ntools: Read\n---\nLook.\n")
	d.Write("a.txt", "a")
	d.gets(d.shell("git add a.txt"), deny, "")
	d.gets(d.call(policy.Skill, policy.Input{Name: "ship"}), allow, "")
	d.gets(d.shell("git add a.txt"), allow, "")
	d.report(gate.UserPrompt, "Something else.")
	d.gets(d.shell("git add a.txt"), deny, "")

	for req, want := range map[*gate.Request]policy.Verdict{d.write("b", "1"): deny, d.call(policy.Read, policy.Input{Path: "a.txt"}): allow} {
		req.SubAgent, req.SubAgentType = "a1", "scout"
		d.gets(req, want, "")
	}
}

func TestInstructionsAreDeliveredOnce(t *testing.T) {
	d := noEditor(t, "")
	d.Write("AGENTS.md", "Use tabs.\n")
	d.Write("web/AGENTS.md", "Use spaces.\n")
	caller := gate.Caller{Agent: "gemini", Session: "s1", Cwd: d.Root, Can: gate.Abilities{Context: true}}
	receipt, err := d.Report(t.Context(), &gate.Event{Caller: caller, Kind: gate.SessionStart})
	d.must(err)
	d.holds(receipt.Context, "Use tabs.")
	req := d.write("web/a.js", "1")
	req.Caller = caller
	d.holds(d.gets(req, allow, "").Context, "Use spaces.")
	d.closeEditor()
	d.equal(d.gets(req, allow, "").Context, "")
}

func TestCommandsGoThroughTheSandbox(t *testing.T) {
	d := withEditor(t, `{"sandbox": {"mode": "workspace-write", "network": "off"}, "smartSandboxTrust": true}`)
	d.Write("run.sh", "#!/bin/sh\n")
	routed := func(command string) *gate.Request {
		req := d.shell(command)
		req.Can.Rewrite = true
		return req
	}
	d.asks(d.shell("./run.sh"))
	line := d.gets(routed("./run.sh"), allow, "sandboxed").Command
	d.holds(line, " exec -c ./run.sh")

	_, answer := d.choose(routed(push), wire.AllowSession, allow)
	d.equal(strings.Contains(answer.Command, "--network"), false)
	own := d.shell(answer.Command)
	own.OwnPrompt = true
	d.equal(d.gets(own, allow, "").Command, "")

	p, answer := d.choose(routed("gatepost exec --network -c '"+push+"'"), wire.AllowSession, allow)
	d.holds(p.Title, "network access")
	d.holds(answer.Command, "--network")
	d.holds(d.asks(routed("gatepost exec --no-sandbox -c '"+push+"'")).Title, "outside the sandbox")
}

func TestProposals(t *testing.T) {
	d := withEditor(t, `{"defaultPermission": "full"}`)
	propose := func(patch string) <-chan gate.Answer {
		answers := make(chan gate.Answer, 1)
		go func() {
			answers <- d.Propose(t.Context(), &gate.Proposal{Caller: d.caller(), Patch: patch, Reason: "fewer prompts"})
		}()
		return answers
	}
	saved := func() bool {
		text, _ := os.ReadFile(d.Dirs.Settings())
		return strings.Contains(string(text), "git-local")
	}
	const patch = `{"presets": ["git-local"]}`
	d.ends(propose(`{"presets": 3}`), deny, "presets")
	answers := propose(patch)
	p := d.prompt(answers)
	d.holds(p.Subject.Full+p.Purpose, "presets", "->", "fewer prompts")
	p.answer <- wire.Answer{Choice: wire.Reject}
	d.ends(answers, deny, "rejected")
	d.equal(saved(), false)

	answers = propose(patch)
	d.prompt(answers).answer <- wire.Answer{Choice: wire.AllowOnce}
	d.ends(answers, allow, "applied")
	d.equal(saved(), true)
	d.closeEditor()
	d.ends(propose(`{"grantScope": "turn"}`), deny, "grantScope")
}
